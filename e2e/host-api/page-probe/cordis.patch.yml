- insert:
    - id: page-probe
      name: page-probe
