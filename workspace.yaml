load_from:
  - python_module:
      module_name: tellshow_assets.definitions
      location_name: tellshow
