from tellshow_assets_tests.faults.conftest import whole_copy, whole_study  # noqa: F401
