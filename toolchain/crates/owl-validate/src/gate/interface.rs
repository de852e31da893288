//! The table in `danger_interface! { }`: the specification's types for entry points, tables and
//! host functions.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use verus_syn as syn;

use super::tokens::{Words, is_punct};
use crate::fault::{Checked, refuse, require};
use crate::types::{Shape, Type, Types};

/// The macro copies types and patterns into code that Verus never sees, so none of them may hold an
/// item or a macro.
const KEYWORDS: &[&str] = &["impl", "const", "static", "mod", "use", "type", "dyn", "let", "pub"];

pub struct Entry {
    pub name: Ident,
    /// Indices, and then values.
    pub params: Vec<Type>,
    pub result: Type,
}

#[derive(Default)]
pub struct Interface {
    pub entries: Vec<Entry>,
    /// The number of each slot, by its name.
    pub slots: BTreeMap<String, u64>,
    /// By slot: the type of the entries.
    pub tables: BTreeMap<u64, Type>,
    /// By slot: the arguments as a chain of pairs, and the answer.
    pub hosts: BTreeMap<u64, (Type, Type)>,
}

impl Interface {
    /// Reads the inside of the macro.
    pub fn read(stream: TokenStream, types: &Types) -> Checked<Self> {
        let sections = Vec::from_iter(stream.clone());
        let [_, TokenTree::Group(shapes), _, _, _, TokenTree::Group(slots), _, _] = &sections[..]
        else {
            return refuse(Span::call_site(), "the interface must have its four sections");
        };
        check_shapes(shapes.stream(), types)?;
        let mut interface = Self::default();
        interface.read_slots(slots.stream())?;
        interface.read_rows(stream, types)?;
        Ok(interface)
    }

    /// Each is `name = number (…),`. The runtime finds a slot by its place in this list.
    fn read_slots(&mut self, rows: TokenStream) -> Checked {
        for (row, number) in Vec::from_iter(rows).chunks(5).zip(0..) {
            let name = row[0].to_string();
            Words::of(row.iter().take(3).cloned())
                .must_be(&format!("{name} = {number}"), "this")?;
            require(
                self.slots.insert(name, number).is_none(),
                row[0].span(),
                "this name is taken",
            )?;
        }
        Ok(())
    }

    fn slot(&self, name: &TokenTree) -> Checked<u64> {
        let number = self.slots.get(&name.to_string()).copied();
        number.map_or_else(|| refuse(name.span(), "the name of a slot is expected here"), Ok)
    }

    fn read_rows(&mut self, stream: TokenStream, types: &Types) -> Checked {
        let tokens = Vec::from_iter(stream);
        for (position, token) in tokens.iter().enumerate() {
            let rest = &tokens[position + 1..];
            match token {
                TokenTree::Group(group) => self.read_rows(group.stream(), types)?,
                TokenTree::Ident(word) if word == "fn" => self.read_function(word, rest, types)?,
                TokenTree::Ident(word)
                    if word == "Table"
                        && position > 2
                        && tokens[position - 3].to_string() == "keys" =>
                {
                    self.read_table(word, rest, types)?;
                }
                _ => {
                    let is_code =
                        is_punct(token, '!') || KEYWORDS.contains(&token.to_string().as_str());
                    require(!is_code, token.span(), "the interface is a table, and holds no code")?;
                }
            }
        }
        Ok(())
    }

    /// `name[own][sessions][peers](x: T) -> R;`, or for the host `name(x: T) -> R = slot::name;`.
    fn read_function(&mut self, at: &Ident, rest: &[TokenTree], types: &Types) -> Checked {
        let is_end = |token: &TokenTree| is_punct(token, ';') || token.to_string() == "where";
        let end = rest.iter().position(is_end).unwrap_or(rest.len());
        match &rest[..end] {
            [
                TokenTree::Ident(name),
                TokenTree::Group(own),
                TokenTree::Group(sessions),
                TokenTree::Group(peers),
                TokenTree::Group(values),
                _,
                _,
                result @ ..,
            ] => {
                let indices = [own, sessions, peers].into_iter().flat_map(|list| list.stream());
                let indices = indices.filter(|token| !is_punct(token, ',')).map(|_| Type::Int);
                let params = indices.chain(read_params(values, types)?).collect();
                self.entries.push(Entry {
                    name: name.clone(),
                    params,
                    result: read_type(result, types)?,
                });
            }
            [_, TokenTree::Group(values), _, _, result @ .., _, _, _, _, slot] => {
                let chain = read_params(values, types)?
                    .into_iter()
                    .rfold(Type::Unit, |rest, it| Type::pair(it, rest));
                self.hosts.insert(self.slot(slot)?, (chain, read_type(result, types)?));
            }
            _ => return refuse(at.span(), "this is neither a def nor a host function"),
        }
        Ok(())
    }

    /// `<T> = slot::name`, perhaps inside a `Keyring`.
    fn read_table(&mut self, at: &Ident, rest: &[TokenTree], types: &Types) -> Checked {
        let mut depth = 0;
        let close = rest.iter().position(|token| {
            depth += i32::from(is_punct(token, '<')) - i32::from(is_punct(token, '>'));
            depth == 0
        });
        let slot = rest.iter().skip_while(|token| !is_punct(token, '=')).nth(4);
        let (Some(close @ 1..), Some(slot)) = (close, slot) else {
            return refuse(at.span(), "a table needs a type");
        };
        self.tables.insert(self.slot(slot)?, read_type(&rest[1..close], types)?);
        Ok(())
    }
}

/// A stamp is the entry point's own business: the def behind it takes and gives the value inside.
fn read_type(tokens: &[TokenTree], types: &Types) -> Checked<Type> {
    let words: Vec<_> = tokens.iter().map(TokenTree::to_string).collect();
    let plain =
        match words.windows(5).position(|five| five == ["owl_runtime", ":", ":", "Proved", "<"]) {
            Some(at) if words.len() > at + 5 && words[words.len() - 1] == ">" => {
                [&tokens[..at], &tokens[at + 5..tokens.len() - 1]].concat()
            }
            _ => tokens.to_vec(),
        };
    types.read(&syn::parse2(plain.into_iter().collect())?)
}

fn read_params(list: &proc_macro2::Group, types: &Types) -> Checked<Vec<Type>> {
    require(
        list.delimiter() == Delimiter::Parenthesis,
        list.span(),
        "parameters are expected here",
    )?;
    let tokens = Vec::from_iter(list.stream());
    let params = tokens.split(|token| is_punct(token, ',')).filter_map(|param| param.get(2..));
    params.map(|written| read_type(written, types)).collect()
}

/// Contracts speak of a struct or an enum through the value that its row gives it, so the row must
/// have the fields or the cases of the declaration, in their order.
fn check_shapes(rows: TokenStream, types: &Types) -> Checked {
    for row in Vec::from_iter(rows).chunks(3) {
        let Some(id) = row.get(1).and_then(|name| types.find(&name.to_string())) else {
            return refuse(row[0].span(), "this is not a type of the program");
        };
        let form = match &types.0[id] {
            (name, Shape::Struct(fields)) => {
                let fields: String = fields.iter().map(|(field, _)| format!("{field}, ")).collect();
                format!("struct {name} {{ {fields}}}")
            }
            (name, Shape::Enum(cases)) => {
                let cases = cases.iter().zip(1..).map(|((case, payload), tag)| match payload {
                    Some(payload) => format!("{case}({}) = {tag}, ", types.show(payload)),
                    None => format!("{case} = {tag}, "),
                });
                format!("enum {name} {{ {}}}", cases.collect::<String>())
            }
        };
        Words::of(row.iter().cloned()).must_be(&form, "this")?;
    }
    Ok(())
}
