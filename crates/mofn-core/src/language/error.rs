//! Faults in a text of rules, and where they are.

/// A fault in a text of rules. It prints with the line at fault and a mark under the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {problem}{excerpt}")]
pub struct SyntaxError {
    /// The line, counted from 1.
    pub line: usize,
    /// The character in that line, counted from 1.
    pub column: usize,
    /// What is wrong.
    pub problem: String,
    excerpt: String,
}

/// A fault at a byte of the text.
#[derive(Debug)]
pub(super) struct Fault {
    at: usize,
    problem: String,
}

pub(super) type Outcome<T> = Result<T, Fault>;

impl Fault {
    /// How many characters of the line are shown on each side of the fault.
    const CONTEXT: usize = 60;

    pub(super) fn new(at: usize, problem: impl ToString) -> Self {
        Self { at, problem: problem.to_string() }
    }

    pub(super) fn locate(self, text: &str) -> SyntaxError {
        let (before, after) = text.split_at(self.at);
        let ends = ['\n', '\r'];
        let line = 1 + before.matches(ends).count() - before.matches("\r\n").count();
        let before = before.rsplit(ends).next().unwrap_or_default();
        let after = after.split(ends).next().unwrap_or_default();
        let column = before.chars().count();
        let shown = column.min(Self::CONTEXT);
        let around = before.chars().skip(column - shown).chain(after.chars().take(Self::CONTEXT));
        let around: String = around.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let excerpt = match around.trim_end() {
            "" => String::new(),
            around => format!("\n  {around}\n  {:shown$}^", ""),
        };
        SyntaxError { line, column: column + 1, problem: self.problem, excerpt }
    }
}
