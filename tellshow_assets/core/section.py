"""What all sections of study.toml have in common."""

from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator
from pydantic_core import PydanticCustomError


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else []:
            if key not in cls.model_fields:
                near = get_close_matches(key.lower(), cls.model_fields, 1)
                advice = f"Did you mean `{near[0]}`?" if near else f"Use one of {', '.join(cls.model_fields)}"
                context = {"key": key, "advice": advice}
                raise PydanticCustomError("unknown_setting", "`{key}` is not a setting here. {advice}", context)
        return given


def listed(given: object) -> list[object]:
    """`k = 50` means `k = [50]`, and a repeated entry counts once."""
    items = given if isinstance(given, list) else [given]
    return [item for index, item in enumerate(items) if item not in items[:index]]


def _name(text: str) -> str:
    if not (text.isascii() and text.replace("_", "").replace("-", "").replace(".", "").isalnum()):
        raise ValueError(f"the name {text!r} may only have the letters a to z, digits, dots, - and _")
    return text


def identifier(name: str) -> str:
    """A Name as Dagster allows it in the name of an asset or step."""
    return name.replace("-", "_").replace(".", "_")


def _language(text: str) -> str:
    if not (len(text) == 2 and text.isascii() and text.isalpha()):
        raise ValueError(f'{text!r} is not a two-letter language code, such as "en" or "de"')
    return text.lower()


Name = Annotated[str, AfterValidator(_name)]
Language = Annotated[str, AfterValidator(_language)]
