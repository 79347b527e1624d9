from tellshow_assets.study import Study
from tellshow_assets.warehouse.stages import Stage


def score_stages(study: Study, models: tuple[str, ...], labels: tuple[str, ...]) -> list[Stage]:
    return []
