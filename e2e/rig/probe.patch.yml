- insert:
    - id: probe
      name: ./probe.js
      config: {}
