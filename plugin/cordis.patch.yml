- insert:
    - id: fathom
      name: dsh-fathom
