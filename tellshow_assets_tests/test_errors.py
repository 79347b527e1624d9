from tellshow_assets.core.errors import install_advice


def test_the_advice_for_an_extra_names_its_libraries_alone():
    assert install_advice("ray").endswith('-m pip install "ray>=2.50"')
