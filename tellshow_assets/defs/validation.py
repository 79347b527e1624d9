from tellshow_assets.study import Study
from tellshow_assets.warehouse.stages import Stage


def validation_stages(study: Study, models: tuple[str, ...] | None) -> list[Stage]:
    return []
