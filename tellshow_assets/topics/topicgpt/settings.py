from tellshow_assets.section import Section


class TopicGpt(Section):
    pass
