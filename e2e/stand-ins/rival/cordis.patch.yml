- insert:
    - id: rival
      name: rival
