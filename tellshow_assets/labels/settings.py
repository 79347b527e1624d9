from tellshow_assets.section import Section


class Labels(Section):
    pass
