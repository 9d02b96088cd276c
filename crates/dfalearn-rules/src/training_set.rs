//! The labelled words that the searches read.

use dfalearn_core::automaton::Table;
use dfalearn_core::sample::OutputSample;
use dfalearn_core::{Alphabet, Moore, Sample, StateId, Symbol, rng};
use rand::seq::SliceRandom;

use crate::classes::Columns;
use crate::label_code::LabelCode;

/// A larger sample is subsampled to this many words, and to this many symbols once they are padded to one length.
const MAX_WORDS: usize = 1 << 14;
const MAX_PADDED_SYMBOLS: usize = 1 << 21;

/// A test is searched for on at most this many words, and then evaluated on all.
pub(crate) const MAX_SEARCH_WORDS: usize = 1024;

/// Longer words are left out.
const MAX_WORD_LENGTH: usize = 1 << 13;

/// Where every label is presumed right, a bit spent on contradicting one counts this many times. A model that needs
/// exceptions has then missed part of the rule, which new words will use too.
pub const EXACT_LABEL_WEIGHT: f64 = 2.0;

/// The maximum number of distinct labels.
const MAX_LABELS: usize = 32;

/// A word as columns, with the index of its label.
#[derive(Clone, Debug)]
pub(crate) struct LabelledWord {
    pub(crate) columns: Vec<u8>,
    pub(crate) label: usize,
}

/// A subsample of distinct labelled words, in a random order that does not depend on the order of the rows.
pub struct TrainingSet {
    pub(crate) words: Vec<LabelledWord>,
    pub(crate) columns: Columns,
    pub(crate) label_names: Alphabet,
    /// Whether the labels are rejection and acceptance.
    pub(crate) is_acceptor: bool,
    pub(crate) label_code: LabelCode,
}

impl TrainingSet {
    /// Takes the words of `sample`, with label 1 for the positive ones. Returns `None` unless both labels occur.
    ///
    /// If `allows_noise`, the searches do not spend tests or states on a few exceptions.
    pub fn from_sample(sample: &Sample, allows_noise: bool) -> Option<Self> {
        let labels = sample.endings().iter().map(|ending| Some(usize::from(ending.label))).collect();
        Some(TrainingSet { is_acceptor: true, ..Self::new(sample, labels, Alphabet::numbered(2).ok()?, allows_noise)? })
    }

    /// Takes the words of `sample`, each with its last output. Returns `None` unless there are 2 to 32 outputs.
    pub fn from_outputs(sample: &OutputSample, allows_noise: bool) -> Option<Self> {
        let endings = sample.words().endings().iter();
        let labels = endings.map(|ending| (sample.labels()[ending.node as usize] as usize).checked_sub(1)).collect();
        Self::new(sample.words(), labels, sample.output_alphabet().clone(), allows_noise)
    }

    /// `labels` has the label of each ending of `sample`, if it is known.
    fn new(sample: &Sample, labels: Vec<Option<usize>>, label_names: Alphabet, allows_noise: bool) -> Option<Self> {
        if label_names.len() > MAX_LABELS || sample.alphabet().is_empty() {
            return None;
        }
        let indices = select_endings(sample, &labels);
        let examples = Vec::from_iter(sample.examples_at(indices.iter().map(|&index| &sample.endings()[index])));
        let mut frequencies = vec![0; sample.alphabet().len()];
        examples.iter().flat_map(|example| example.word.iter()).for_each(|symbol| frequencies[symbol.index()] += 1);
        let columns = Columns::new(sample.alphabet(), &frequencies);
        let mut words = Vec::from_iter(examples.iter().zip(indices).filter_map(|(example, index)| {
            let columns = example.word.iter().map(|symbol| columns.of_symbol[symbol.index()]).collect();
            Some(LabelledWord { columns, label: labels[index]? })
        }));
        words.shuffle(&mut rng::seeded(0));
        let label_code = create_label_code(label_names.len(), words.len(), allows_noise);
        let has_two_labels = words.iter().any(|word| word.label != words[0].label);
        has_two_labels.then_some(TrainingSet { words, columns, label_names, is_acceptor: false, label_code })
    }

    /// Returns as many words as one search for a test reads, or `None` unless that is under half of them. In a large
    /// sample many weak tests pay for themselves, so a descent can spend its budget before it finds the rule.
    pub fn take_subsample(&self, allows_noise: bool) -> Option<Self> {
        (self.words.len() > 2 * MAX_SEARCH_WORDS).then(|| TrainingSet {
            words: select_balanced(self.words.iter().cloned(), |word| word.label, MAX_SEARCH_WORDS),
            columns: self.columns.clone(),
            label_names: self.label_names.clone(),
            is_acceptor: self.is_acceptor,
            label_code: create_label_code(self.label_count(), MAX_SEARCH_WORDS, allows_noise),
        })
    }

    pub(crate) fn label_count(&self) -> usize {
        self.label_names.len()
    }

    /// Returns the minimal machine over the sample's alphabet for a `table` over classes, where `class_of` maps a column
    /// to its class and `labels` has each state's label. Returns `None` if the machine exceeds the size limits.
    pub(crate) fn expand_table(
        &self,
        table: &Table,
        class_of: impl Fn(usize) -> usize,
        labels: Vec<Option<Symbol>>,
    ) -> Option<Moore> {
        let Columns { alphabet, of_symbol, .. } = &self.columns;
        let classes = Vec::from_iter(of_symbol.iter().map(|&column| class_of(column.into())));
        let get_target = |state, symbol: usize| table.row(StateId::new(state))[classes[symbol]].index();
        let table = Table::from_fn(table.state_count(), alphabet.len(), get_target).ok()?;
        Some(Moore::with_outputs(alphabet.clone(), self.label_names.clone(), table, labels).ok()?.minimize())
    }
}

fn create_label_code(label_count: usize, word_count: usize, allows_noise: bool) -> LabelCode {
    LabelCode::new(label_count, word_count, if allows_noise { 1.0 } else { EXACT_LABEL_WEIGHT })
}

/// Returns the sorted indices of the endings to train on. Words far longer than the median are left out, since all
/// words are padded to the longest.
fn select_endings(sample: &Sample, labels: &[Option<usize>]) -> Vec<usize> {
    let get_length = |index: usize| sample.prefixes()[sample.endings()[index].node as usize].depth as usize;
    let mut indices = Vec::from_iter((0..labels.len()).filter(|&index| labels[index].is_some()));
    let mut lengths = Vec::from_iter(indices.iter().map(|&index| get_length(index)));
    if lengths.is_empty() {
        return indices;
    }
    let max_length = (4 * *lengths.select_nth_unstable(indices.len() / 2).1).clamp(64, MAX_WORD_LENGTH);
    indices.retain(|&index| get_length(index) <= max_length);
    indices.shuffle(&mut rng::seeded(0));
    let mut indices = select_balanced(indices, |&index| labels[index], MAX_WORDS.min(MAX_PADDED_SYMBOLS / max_length));
    indices.sort_unstable();
    indices
}

/// Returns up to `limit` of `items`, taking one from each group in turn, so that small groups are kept whole.
pub(crate) fn select_balanced<T, Group: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    get_group: impl Fn(&T) -> Group,
    limit: usize,
) -> Vec<T> {
    let mut group_sizes = rustc_hash::FxHashMap::<Group, usize>::default();
    let mut ranked = Vec::from_iter(items.into_iter().map(|item| {
        let size = group_sizes.entry(get_group(&item)).or_default();
        *size += 1;
        (*size, item)
    }));
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(limit).map(|(_, item)| item).collect()
}
