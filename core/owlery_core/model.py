"""The base of every report, request and response."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    model_config = ConfigDict(
        json_schema_serialization_defaults_required=True, serialize_by_alias=True, use_attribute_docstrings=True
    )
