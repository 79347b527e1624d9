from tellshow_assets.study import Study
from tellshow_assets.warehouse.stages import Stage


def topicgpt_stages(study: Study, order: int) -> list[Stage]:
    return []
