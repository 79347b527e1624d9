from tellshow_assets.study import Study
from tellshow_assets.warehouse.stages import Stage


def label_stages(study: Study) -> list[Stage]:
    return []
