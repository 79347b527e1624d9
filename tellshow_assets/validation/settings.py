from tellshow_assets.section import Section


class Validation(Section):
    pass


class Concept(Section):
    pass
