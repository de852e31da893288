//! The schema of all reports.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use crate::*;

/// An OpenAPI document with no routes, since the generators for both languages read that form.
pub fn schema() -> Value {
    let mut settings = SchemaSettings::draft2020_12().for_serialize();
    settings.definitions_path = "/components/schemas".into();
    let mut generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let reports = [
        SchemaGenerator::subschema_for::<AttackReport>,
        SchemaGenerator::subschema_for::<CompileReport>,
        SchemaGenerator::subschema_for::<VerifyReport>,
        SchemaGenerator::subschema_for::<EventLine>,
        SchemaGenerator::subschema_for::<FilesQuestion>,
        SchemaGenerator::subschema_for::<FilesReport>,
        SchemaGenerator::subschema_for::<LineMap>,
        SchemaGenerator::subschema_for::<harness::Judgement>,
        SchemaGenerator::subschema_for::<harness::Bench>,
        SchemaGenerator::subschema_for::<CheckProgress>,
        SchemaGenerator::subschema_for::<CheckFinished>,
        SchemaGenerator::subschema_for::<DefContext>,
        SchemaGenerator::subschema_for::<Rehearsal>,
    ];
    for add in reports {
        add(&mut generator);
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Owl's reports", "version": env!("CARGO_PKG_VERSION")},
        "components": {"schemas": generator.take_definitions(true)},
    })
}

/// The schema of a flattened field. It makes `T` a base class in Python, and one side of an
/// intersection in TypeScript.
pub(crate) fn base<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"allOf": [generator.subschema_for::<T>()]})
}

/// Neither language has numbers of several widths. A choice of words becomes a plain `enum`, which
/// schemars writes only if no word has a comment.
fn simplify(schema: &mut Schema) {
    schema.remove("format");
    schema.remove("minimum");
    let choices = schema.get("oneOf").and_then(Value::as_array);
    let words = choices.and_then(|all| all.iter().map(|one| one.get("const").cloned()).collect());
    if let Some(words) = words {
        schema.remove("oneOf");
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), Value::Array(words));
    }
}
