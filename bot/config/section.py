"""The base class and validators that settings sections share."""

from pydantic import AfterValidator, BaseModel, ConfigDict, SecretStr


class Section(BaseModel):
    """A group of settings that rejects unknown keys. Field docstrings become the manual."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
        allow_inf_nan=False,
    )


def header_safe(problem: str) -> AfterValidator:
    """Return a validator that strips a secret, and rejects one that is unfit for an HTTP header."""

    def validate(secret: SecretStr | None) -> SecretStr | None:
        text = secret.get_secret_value().strip() if secret else ""
        if not all("!" <= character <= "~" for character in text):
            raise ValueError(problem)
        return SecretStr(text) if text else None

    return AfterValidator(validate)
