//! The lowered program.

use std::fmt::Debug;

use owl_diagnostics::SourceMap;
use owl_lower::ir::{Function, Local, Unit};

use super::debug_text::Value;
use super::line;

pub fn print(unit: &Unit, sources: &SourceMap) {
    let show = |item: &dyn Debug| Value::of(&item, &|id, number| name(id, number, unit)).print(0);
    show(&unit.suite);
    unit.types.iter().for_each(|item| show(item));
    unit.slots.iter().for_each(|item| show(item));
    unit.parties.iter().for_each(|item| show(item));
    unit.functions.iter().for_each(|item| function(item, unit, sources));
}

pub fn function(function: &Function, unit: &Unit, sources: &SourceMap) {
    let namer = |id: &str, number| match id {
        "Local" => Some(function.name_of(Local(number)).to_owned()),
        _ => name(id, number, unit),
    };
    let params: Vec<_> = function.params.iter().map(|param| function.name_of(*param)).collect();
    let result = Value::of(&function.result, &namer);
    line(0, &format!("// {}", sources.place(function.span)));
    line(0, &format!("{}({}) -> {result}", function.name, params.join(", ")));
    for local in &function.locals {
        line(1, &format!("{}: {}", local.name, Value::of(&local.format, &namer)));
    }
    Value::of(&function.body, &namer).print(1);
}

fn name(id: &str, number: usize, unit: &Unit) -> Option<String> {
    match id {
        "TypeId" => Some(unit.types.get(number)?.name.clone()),
        "FunctionId" => Some(unit.functions.get(number)?.name.clone()),
        _ => None,
    }
}
