//! The generators that run the searches of `dfalearn-rules`, and score their results on all words of a sample.

use std::cell::{LazyCell, OnceCell};

use dfalearn_core::{Control, Sample, StateId, Symbol, Word};
use dfalearn_rules::{Annealing, Budget, EXACT_LABEL_WEIGHT, Progress, Search, TrainingSet, TreeSearch};

use crate::log2::log2_choose;
use crate::options::SearchOptions;
use crate::scheduler::{Candidate, Generator, Step, Support};

/// The work of the search for trees at an effort of 1. Annealing gets half as much.
const FULL_RULE_WORK: f64 = 700e6;

/// A sample whose labels take fewer bits than this gets only a part of the work, since there is less in it to find.
pub(crate) const FULL_BUDGET_BITS: f64 = 200.0;

/// With less work than this, preparing a search would take longer than the search.
const MIN_RULE_WORK: u64 = 5_000_000;

/// A word is long if it has this many more bits than are needed to tell the words of its sample apart. Its end is then
/// far from any prefix that it shares by chance.
const LONG_WORD_EXCESS_BITS: f64 = 8.0;

/// A rule is not used if its exceptions would add more transitions than this.
const MAX_EXCEPTION_TRANSITIONS: usize = 2_000_000;

/// Returns true if at least nine tenths of the words of `sample` are long, so that few merges have early evidence.
pub(crate) fn has_long_words(sample: &Sample) -> bool {
    let min_length = ((sample.len() as f64).log2() + LONG_WORD_EXCESS_BITS) / (sample.alphabet().len() as f64).log2();
    let lengths = sample.endings().iter().map(|ending| sample.prefixes()[ending.node as usize].depth);
    10 * lengths.filter(|&length| f64::from(length) < min_length).count() <= sample.len()
}

/// A rule or a table over symbol classes, with its errors on the whole sample.
pub(crate) struct ScoredRule {
    pub(crate) candidate: dfalearn_rules::Candidate,
    /// The words whose labels it contradicts, with those labels.
    pub(crate) exceptions: Vec<(Word, Symbol)>,
    /// The bits that identify those words and labels.
    pub(crate) error_bits: f64,
}

impl ScoredRule {
    /// The name of the search that found it, for the report.
    pub(crate) fn get_method_name(&self) -> &'static str {
        if self.candidate.rule.is_some() { "rule" } else { "annealing" }
    }
}

/// The model of a generator: a rule, or a model of another type.
pub(crate) enum RuleOr<Other> {
    Rule(Box<ScoredRule>),
    Other(Other),
}

/// Returns the factor on the bits of contradicted labels in a score.
pub(crate) fn get_error_weight(options: &SearchOptions) -> f64 {
    if options.noise { 1.0 } else { EXACT_LABEL_WEIGHT }
}

type SearchConstructor<'a> = fn(&'a TrainingSet, Budget<'a>) -> Box<dyn Search + 'a>;

/// The input that the generators of rules share.
pub(crate) struct RuleTask<'a> {
    pub(crate) words: &'a Sample,
    /// Returns the label of the word that is `words.endings()[index]`, if it has one.
    pub(crate) get_label: &'a dyn Fn(usize) -> Option<Symbol>,
    /// The description length of the labels with no model.
    pub(crate) label_bits: f64,
    pub(crate) data: LazyCell<Option<TrainingSet>, &'a dyn Fn() -> Option<TrainingSet>>,
    /// A part of `data`, if that is large. It starts empty.
    pub(crate) subsample: OnceCell<Option<TrainingSet>>,
    /// The work that cheaper generators do first.
    pub(crate) delay: u64,
    pub(crate) options: SearchOptions,
    pub(crate) control: &'a Control,
}

impl<'a> RuleTask<'a> {
    /// Returns the generators of trees and of tables, or none if the sample or the effort is too small for them.
    pub(crate) fn create_generators<Other: 'a>(&'a self) -> Vec<Generator<'a, RuleOr<Other>>> {
        let RuleTask { options: SearchOptions { effort, seed, .. }, control, .. } = *self;
        let work = (effort * (self.label_bits / FULL_BUDGET_BITS).min(1.0).powi(3) * FULL_RULE_WORK) as u64;
        let create_generator = |create_search: SearchConstructor<'a>, is_subsampled: bool, work, min_work| {
            Generator::new(self.delay + min_work, move |max_work, best| {
                let data = if is_subsampled { self.get_subsample() } else { self.data.as_ref() };
                let search = data.map(|data| create_search(data, Budget { work, seed, control }));
                Ok(search.map(|search| self.advance(search, max_work, best)).unwrap_or_default())
            })
        };
        let create_tree_search: SearchConstructor<'a> = |data, budget| Box::new(TreeSearch::new(data, budget));
        let generators = [
            create_generator(create_tree_search, true, work, MIN_RULE_WORK),
            create_generator(create_tree_search, false, work, MIN_RULE_WORK),
            create_generator(|data, budget| Box::new(Annealing::new(data, budget)), false, work / 2, work / 32),
        ];
        generators.into_iter().filter(|_| work >= MIN_RULE_WORK).collect()
    }

    fn get_subsample(&self) -> Option<&TrainingSet> {
        self.subsample.get_or_init(|| self.data.as_ref()?.take_subsample(self.options.noise)).as_ref()
    }

    fn advance<Other: 'a>(
        &'a self,
        mut search: Box<dyn Search + 'a>,
        max_work: u64,
        best: Option<&RuleOr<Other>>,
    ) -> Step<'a, RuleOr<Other>> {
        self.control.progress("searching for rules", 0, None);
        let start = if let Some(RuleOr::Rule(rule)) = best { Some(&rule.candidate.machine) } else { None };
        let Progress { candidate, work, is_finished } = search.advance(max_work, start);
        let next = Generator::new(MIN_RULE_WORK, move |max_work, best| Ok(self.advance(search, max_work, best)));
        Step { work, candidate: candidate.map(|candidate| self.score(candidate)), next: (!is_finished).then_some(next) }
    }

    fn score<Other>(&self, candidate: dfalearn_rules::Candidate) -> Candidate<RuleOr<Other>> {
        let (machine, mut errors) = (&candidate.machine, Vec::new());
        self.words.descend_to_endings(
            StateId::INITIAL,
            |state, symbol| machine.table().next(state, symbol),
            |index, _, state| {
                let label = (self.get_label)(index).filter(|&label| machine.outputs()[state.index()] != Some(label));
                errors.extend(label.map(|label| (&self.words.endings()[index], label)));
            },
        );
        let examples = self.words.examples_at(errors.iter().map(|(ending, _)| *ending));
        let exceptions = Vec::from_iter(examples.zip(&errors).map(|(example, &(_, label))| (example.word, label)));
        let other_label_bits = (machine.output_alphabet().len() as f64 - 1.0).log2();
        let error_bits =
            log2_choose(self.words.len() as u32, errors.len() as u32) + errors.len() as f64 * other_label_bits;
        let exception_symbols: usize = exceptions.iter().map(|(word, _)| word.len()).sum();
        let is_usable = candidate.model_bits + error_bits < self.label_bits
            && (self.options.noise || exception_symbols * self.words.alphabet().len() <= MAX_EXCEPTION_TRANSITIONS);
        let bits = candidate.model_bits + get_error_weight(&self.options) * error_bits;
        Candidate {
            score: if is_usable { bits / self.label_bits } else { f64::INFINITY },
            support: if exceptions.is_empty() { Support::Sufficient } else { Support::Partial },
            model: RuleOr::Rule(Box::new(ScoredRule { candidate, exceptions, error_bits })),
        }
    }
}
