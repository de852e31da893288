//! The types of calls into the runtime. They keep a secret from being used as a public string.

use crate::types::{Type, Types};
use crate::vocabulary::{Operation, Sort};

/// Whether a value of type `actual` may stand where `wanted` is declared.
pub fn fits(actual: &Type, wanted: &Type) -> bool {
    actual.join(wanted).as_ref() == Some(wanted)
}

/// The result's type, unless the operation leaves that open.
pub fn result_of(
    operation: &Operation,
    operands: &[Type],
    types: &Types,
) -> Result<Option<Type>, String> {
    let name = operation.name;
    if operands.len() != operation.operands.len() {
        return Err(format!("`{name}` takes {} operands", operation.operands.len()));
    }
    let given = operation.operands.iter().zip(operands);
    let same = given.clone().find(|(sort, _)| **sort == Sort::Same).map(|(_, of)| of);
    for (sort, of) in given {
        let is_allowed = match sort {
            Sort::Any => true,
            Sort::Text => of.is_text(),
            Sort::Same => of.is_text() && same == Some(of),
            _ => instance(sort, same).as_ref() == Some(of),
        };
        if !is_allowed {
            return Err(format!("`{name}` cannot take a `{}` here", types.show(of)));
        }
    }
    Ok(instance(&operation.result, same))
}

fn instance(sort: &Sort, same: Option<&Type>) -> Option<Type> {
    Some(match sort {
        Sort::Unit => Type::Unit,
        Sort::Bool => Type::Bool,
        Sort::Int => Type::Int,
        Sort::Public => Type::Public,
        Sort::Secret => Type::Secret,
        Sort::Slot => Type::Slot,
        Sort::Address => Type::Address,
        Sort::Algorithm(family) => Type::Algorithm(family),
        Sort::Same => same?.clone(),
        Sort::Optional(payload) => instance(payload, same)?.option(),
        Sort::Two(first, second) => Type::pair(instance(first, same)?, instance(second, same)?),
        Sort::Text | Sort::Any => return None,
    })
}
