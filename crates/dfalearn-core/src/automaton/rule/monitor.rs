//! The textual form of runs, and the automata that match a rule's patterns against it.

use regex_automata::Anchored;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;
use regex_syntax::hir::{Hir, HirKind, Repetition};
use rustc_hash::FxHashSet;

use super::error::RuleError;
use super::graph::RunGraph;
use crate::automaton::{AnyMachine, ModelKind, StateId, parse_pattern};
use crate::{Control, Error, Result, Symbol, limits};

/// Replaces the characters of `name` that delimit names in a run.
pub(super) fn escape_name(name: &str) -> String {
    name.replace(|c: char| c.is_whitespace() || c == '/', "_")
}

/// Formats the runs of one graph.
pub(super) struct RunSyntax<'g> {
    pub(super) graph: &'g RunGraph<'g>,
    machine: &'g dyn AnyMachine,
    is_dfa: bool,
    separator: &'g str,
    /// Whether patterns are matched against single steps, and not against runs.
    is_one_step: bool,
}

impl<'g> RunSyntax<'g> {
    pub(super) fn new(graph: &'g RunGraph<'g>) -> Self {
        let (machine, is_dfa) = (graph.machine, graph.machine.kind() == ModelKind::Dfa);
        let separator = if is_dfa { machine.alphabet().separator() } else { " " };
        RunSyntax { graph, machine, is_dfa, separator, is_one_step: false }
    }

    pub(super) fn for_one_step(self) -> Self {
        RunSyntax { is_one_step: true, ..self }
    }

    /// With no `input`, the step is the initial output of a Moore machine.
    pub(super) fn format_step(&self, input: Option<Symbol>, output: &str, is_first: bool) -> String {
        let Some(input) = input else { return escape_name(output) };
        let (separator, input) = (if is_first { "" } else { self.separator }, self.machine.alphabet().name(input));
        match (self.is_dfa, self.separator) {
            (true, " ") => format!("{separator}{}", input.replace(char::is_whitespace, "_")),
            (true, _) => format!("{separator}{input}"),
            _ => format!("{separator}{}/{}", escape_name(input), escape_name(output)),
        }
    }

    /// A run of a DFA ends in an accepting state, and any other run ends anywhere.
    pub(super) fn can_end_in(&self, state: StateId) -> bool {
        !self.is_dfa || self.machine.state_output(state) == Some(Symbol::new(1))
    }
}

/// A parsed pattern, with its source text for messages.
pub(super) struct Pattern<'p> {
    pub(super) text: &'p str,
    pub(super) hir: Hir,
}

fn build_pattern_error(pattern: &str, cause: &dyn std::fmt::Display) -> Error {
    Error::input(RuleError::InvalidPattern { pattern: pattern.to_owned(), cause: cause.to_string() })
}

impl<'p> Pattern<'p> {
    pub(super) fn parse(text: &'p str) -> Result<Self> {
        Ok(Pattern { text, hir: parse_pattern(text).map_err(|error| build_pattern_error(text, &error))? })
    }

    pub(super) fn matches_empty(&self) -> bool {
        self.hir.properties().minimum_len() == Some(0)
    }

    /// Fails unless the pattern, and each of its alternatives and optional groups, can match some run.
    pub(super) fn check_branches(&self, syntax: &RunSyntax<'_>, control: &Control) -> Result<()> {
        let branches = select_branches(&self.hir).into_iter().map(|(hir, branch)| (hir, Some(branch)));
        for (hir, branch) in [(self.hir.clone(), None)].into_iter().chain(branches) {
            if !Monitor::new(&Pattern { hir, ..*self }, None, syntax)?.can_be_violated(syntax, control)? {
                let (pattern, branch) = (self.text.to_owned(), branch.map(Hir::to_string));
                return Err(Error::input(match syntax.is_dfa {
                    true => RuleError::UnmatchableWord { pattern, branch },
                    false if syntax.is_one_step => RuleError::UnmatchableStep { pattern, branch },
                    false => RuleError::UnmatchableRun { pattern, branch },
                }));
            }
        }
        Ok(())
    }
}

/// For each alternative or optional group in `hir`, returns a pattern that must match through it, and that branch.
fn select_branches(hir: &Hir) -> Vec<(Hir, &Hir)> {
    match hir.kind() {
        HirKind::Capture(group) => select_branches(&group.sub),
        HirKind::Alternation(branches) => branches
            .iter()
            .flat_map(|branch| [(branch.clone(), branch)].into_iter().chain(select_branches(branch)))
            .collect(),
        HirKind::Concat(parts) => {
            let substitute = |index: usize, part| Hir::concat([&parts[..index], &[part], &parts[index + 1..]].concat());
            let select = |index| {
                select_branches(&parts[index]).into_iter().map(move |(part, branch)| (substitute(index, part), branch))
            };
            (0..parts.len()).flat_map(select).collect()
        }
        HirKind::Repetition(repetition) if repetition.sub.properties().maximum_len().is_none_or(|bytes| bytes > 4) => {
            // The selected branch is one iteration, and any iterations surround it.
            let others = Hir::repetition(Repetition { min: 0, ..repetition.clone() });
            let branches =
                [((*repetition.sub).clone(), &*repetition.sub)].into_iter().chain(select_branches(&repetition.sub));
            branches.map(|(part, branch)| (Hir::concat(vec![others.clone(), part, others.clone()]), branch)).collect()
        }
        _ => Vec::new(),
    }
}

/// A byte-level DFA that accepts the runs in which a pattern matches between name boundaries.
pub(super) struct Matcher {
    automaton: dense::DFA<Vec<u32>>,
    start: StateID,
}

impl Matcher {
    pub(super) fn new(pattern: &Pattern<'_>, syntax: &RunSyntax<'_>) -> Result<Self> {
        let boundary = if syntax.is_dfa { regex_syntax::escape(syntax.separator) } else { "[ /+]".to_owned() };
        // The text around a match is skipped as bytes, which takes a far smaller automaton than characters do.
        let parser = || regex_syntax::ParserBuilder::new().utf8(false).build();
        let parse = |text: String| parser().parse(&text).expect("the boundary is escaped");
        let [prefix, suffix] = [format!("(?:(?s-u:.*){boundary})?"), format!(r"(?:{boundary}(?s-u:.*))?\z")].map(parse);
        let limit = Some(limits::MAX_REGEX_BYTES / 8);
        let nfa = thompson::Compiler::new()
            .configure(thompson::Config::new().nfa_size_limit(limit).which_captures(thompson::WhichCaptures::None))
            .build_from_hir(&Hir::concat(vec![prefix, pattern.hir.clone(), suffix]))
            .map_err(|error| build_pattern_error(pattern.text, &error))?;
        let config =
            dense::Config::new().start_kind(StartKind::Anchored).dfa_size_limit(limit).determinize_size_limit(limit);
        let automaton = dense::Builder::new().configure(config).build_from_nfa(&nfa);
        let automaton = automaton.map_err(|error| build_pattern_error(pattern.text, &error))?;
        let start = automaton.start_state(&start::Config::new().anchored(Anchored::Yes));
        Ok(Matcher { start: start.map_err(|error| build_pattern_error(pattern.text, &error))?, automaton })
    }

    fn read(&self, state: StateID, text: &[u8]) -> StateID {
        text.iter().fold(state, |state, &byte| self.automaton.next_state(state, byte))
    }

    pub(super) fn matches_text(&self, text: &str) -> bool {
        self.matches(self.read(self.start, text.as_bytes()))
    }

    fn matches(&self, state: StateID) -> bool {
        self.automaton.is_match_state(self.automaton.next_eoi_state(state))
    }
}

/// The states of the `never` matcher and, while it can still end the rule, of the `before` matcher.
pub(super) type MonitorState = (StateID, Option<StateID>);

/// Tracks both patterns of a rule along a run.
pub(super) struct Monitor {
    never: Matcher,
    before: Option<Matcher>,
}

/// A position in the text of a run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    BetweenSteps { is_first: bool },
    InOutput { is_empty: bool },
}

impl Monitor {
    pub(super) fn new(never: &Pattern<'_>, before: Option<&Pattern<'_>>, syntax: &RunSyntax<'_>) -> Result<Self> {
        let before = before.map(|pattern| Matcher::new(pattern, syntax)).transpose()?;
        Ok(Monitor { never: Matcher::new(never, syntax)?, before })
    }

    pub(super) fn start(&self) -> MonitorState {
        (self.never.start, self.before.as_ref().map(|before| before.start))
    }

    fn read(&self, (never, before): MonitorState, text: &[u8]) -> MonitorState {
        (
            self.never.read(never, text),
            self.before.as_ref().zip(before).map(|(matcher, state)| matcher.read(state, text)),
        )
    }

    /// Reads `text`, which ends a step. Returns `None` if no continuation can violate the rule.
    pub(super) fn step(&self, state: MonitorState, text: &str) -> Option<MonitorState> {
        let (never, before) = self.read(state, text.as_bytes());
        let has_ended = self.before.as_ref().zip(before).is_some_and(|(matcher, state)| matcher.matches(state));
        (!has_ended && !self.never.automaton.is_dead_state(never))
            .then(|| (never, before.filter(|_| !self.never.matches(never))))
    }

    pub(super) fn is_violated(&self, state: MonitorState) -> bool {
        self.never.matches(state.0)
    }

    /// Returns true if some run over the machine's inputs violates the rule, when outputs may have any name.
    pub(super) fn can_be_violated(&self, syntax: &RunSyntax<'_>, control: &Control) -> Result<bool> {
        let has_initial_output = syntax.graph.initial_output().is_some();
        let mut pending =
            Vec::from_iter(has_initial_output.then(|| (self.start(), Position::InOutput { is_empty: true })));
        if !has_initial_output || syntax.is_one_step {
            pending.extend(self.step(self.start(), "").map(|state| (state, Position::BetweenSteps { is_first: true })));
        }
        // One byte stands for all that both matchers treat alike.
        let matchers = [&self.never, self.before.as_ref().unwrap_or(&self.never)];
        let mut output_bytes = Vec::from_iter((b'!'..=u8::MAX).filter(|&byte| byte != b'/'));
        output_bytes.dedup_by_key(|byte| matchers.map(|matcher| matcher.automaton.byte_classes().get(*byte)));
        let mut visited = FxHashSet::default();
        while let Some((state, position)) = pending.pop() {
            control.check()?;
            let mut push =
                |state, position| pending.extend(Some((state, position)).filter(|&next| visited.insert(next)));
            match position {
                Position::BetweenSteps { .. } if self.is_violated(state) => return Ok(true),
                Position::BetweenSteps { is_first: false } if syntax.is_one_step => {}
                Position::BetweenSteps { is_first } => {
                    for input in syntax.machine.alphabet().symbols() {
                        let next = self.read(state, syntax.format_step(Some(input), "", is_first).as_bytes());
                        push(next, Position::InOutput { is_empty: !syntax.is_dfa });
                    }
                }
                Position::InOutput { is_empty } => {
                    for &byte in output_bytes.iter().filter(|_| !syntax.is_dfa) {
                        push(self.read(state, &[byte]), Position::InOutput { is_empty: false });
                    }
                    // A model can have an output with an empty name.
                    let can_end = !is_empty || syntax.machine.output_alphabet().symbol("").is_some();
                    if let Some(next) = self.step(state, "").filter(|_| can_end) {
                        push(next, Position::BetweenSteps { is_first: false });
                    }
                }
            }
        }
        Ok(false)
    }
}
