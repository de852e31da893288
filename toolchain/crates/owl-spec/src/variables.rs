//! The names of one function's variables, as its text is written from top to bottom.
//!
//! A variable has the name that the program gave it. A name is used again, as `rest` is in a
//! decoder, only once the text has no more mention of the variable that had it.

use std::collections::HashMap;

use owl_lower::Names;
use owl_lower::ir::{Block, Branch, End, Function, Local, StatementKind, Term};

struct Variable {
    name: String,
    mentions_left: usize,
    /// Its block has ended, or its name has gone to another.
    is_gone: bool,
}

/// Who chose a name. A name never passes from one to another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Author {
    Program,
    Lowering,
    Printer,
}

/// Variables are known by their positions in `all`.
pub struct Variables<'a> {
    function: &'a Function,
    /// By local, in the whole function.
    mentions: Vec<usize>,
    names: Names,
    all: Vec<Variable>,
    in_scope: Vec<usize>,
    of_local: HashMap<Local, usize>,
    /// The latest variable to have had each name that came of a wish.
    of_wish: HashMap<(&'a str, Author), Vec<usize>>,
    of_term: HashMap<&'a Term, usize>,
}

impl<'a> Variables<'a> {
    /// With none in scope.
    pub fn of(function: &'a Function) -> Self {
        let mut mentions = vec![0; function.locals.len()];
        count_in_block(&function.body, &mut mentions);
        let written = function.locals.iter().filter(|local| local.is_named);
        let wishes = Vec::from_iter(written.map(|local| &*local.wish));
        let mut names = Names::for_members(&["io"]).expecting_snake(&wishes);
        // The program's variables choose first, wherever they stand.
        let (mut all, mut of_wish) = (Vec::new(), HashMap::new());
        for wish in wishes {
            of_wish.entry((wish, Author::Program)).or_insert_with(|| {
                all.push(Variable { name: names.snake(wish), mentions_left: 0, is_gone: true });
                vec![all.len() - 1]
            });
        }
        let (in_scope, of_local, of_term) = Default::default();
        Self { function, mentions, names, all, in_scope, of_local, of_wish, of_term }
    }

    /// Whether the compiler made `local`, and mentions it just this often.
    pub fn is_temporary(&self, local: Local, mentions: usize) -> bool {
        !self.function.locals[local.0].is_named && self.mentions[local.0] == mentions
    }

    /// Brings a local into scope, perhaps as the value of a term, and gives its name.
    pub fn bind(&mut self, local: Local, term: Option<&'a Term>) -> String {
        let info = &self.function.locals[local.0];
        let author = if info.is_named { Author::Program } else { Author::Lowering };
        self.of_local.insert(local, self.all.len());
        self.add((&info.wish, author), self.mentions[local.0], term)
    }

    /// Gives a name to a term. It lasts to the end of its block.
    pub fn define(&mut self, wish: &'a str, term: &'a Term) -> String {
        self.add((wish, Author::Printer), 1, Some(term))
    }

    fn add(&mut self, wish: (&'a str, Author), mentions: usize, term: Option<&'a Term>) -> String {
        let (id, earlier) = (self.all.len(), self.of_wish.entry(wish).or_default());
        let is_spent =
            |id: &&mut usize| self.all[**id].is_gone || self.all[**id].mentions_left == 0;
        let name = match earlier.iter_mut().find(is_spent) {
            Some(holder) => {
                let spent = &mut self.all[std::mem::replace(holder, id)];
                spent.is_gone = true;
                spent.name.clone()
            }
            None => {
                earlier.push(id);
                self.names.snake(wish.0)
            }
        };
        self.all.push(Variable { name: name.clone(), mentions_left: mentions, is_gone: false });
        self.in_scope.push(id);
        self.of_term.extend(term.map(|term| (term, id)));
        name
    }

    /// The name of a local, for one of its mentions.
    pub fn mention(&mut self, local: Local) -> String {
        let variable = &mut self.all[self.of_local[&local]];
        assert!(!variable.is_gone, "a name is kept until its last mention");
        variable.mentions_left -= 1;
        variable.name.clone()
    }

    fn holder(&self, term: &Term) -> Option<usize> {
        self.of_term.get(term).copied().filter(|id| !self.all[*id].is_gone)
    }

    /// The name that [`Self::define`] gave to `term`, if that is in scope.
    pub fn defined(&self, term: &Term) -> Option<String> {
        let id = self.holder(term).filter(|id| self.all[*id].mentions_left > 0)?;
        Some(self.all[id].name.clone())
    }

    /// Lets a temporary be a variable in scope that has the value `term`, if there is one.
    pub fn share(&mut self, local: Local, term: &Term) -> bool {
        let holder = self.holder(term).filter(|_| !self.function.locals[local.0].is_named);
        if let Some(id) = holder {
            self.all[id].mentions_left += self.mentions[local.0];
            self.of_local.insert(local, id);
        }
        holder.is_some()
    }

    /// The start of a block.
    pub fn mark(&self) -> usize {
        self.in_scope.len()
    }

    /// The end of the block that started at `mark`.
    pub fn close(&mut self, mark: usize) {
        self.in_scope.drain(mark..).for_each(|id| self.all[id].is_gone = true);
    }
}

fn count_in_term(term: &Term, mentions: &mut [usize]) {
    term.each(&mut |part| {
        if let Term::Local(local) = part {
            mentions[local.0] += 1;
        }
    });
}

fn count_in_branch(branch: &Branch, mentions: &mut [usize]) {
    count_in_term(&branch.subject, mentions);
    branch.arms.iter().for_each(|arm| count_in_block(&arm.body, mentions));
}

fn count_in_block(block: &Block, mentions: &mut [usize]) {
    for statement in &block.statements {
        match &statement.kind {
            StatementKind::Let(_, term) | StatementKind::Unpack(_, _, term) => {
                count_in_term(term, mentions)
            }
            StatementKind::Effect(_, _, terms) | StatementKind::Call(_, _, terms) => {
                terms.iter().for_each(|term| count_in_term(term, mentions))
            }
            StatementKind::Join(_, branch) => count_in_branch(branch, mentions),
        }
    }
    match &block.end {
        End::Return(_, term) => count_in_term(term, mentions),
        End::Branch(branch) => count_in_branch(branch, mentions),
    }
}
