//! Collects inputs with their outputs, and resolves two outputs for one history.

use std::collections::BTreeMap;

use super::outputs::{OutputSample, TraceRow};
use super::{Conflicts, SampleBuilder, SampleError, SampleNote, WordSink};
use crate::alphabet::Interner;
use crate::{Alphabet, Error, ModelKind, Result, Symbol, Word, limits};

/// Builds an [`OutputSample`] from rows in any order.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::ModelKind;
/// use dfalearn::sample::{OutputSampleBuilder, SampleBuilder};
///
/// let mut builder = OutputSampleBuilder::new(ModelKind::Mealy, SampleBuilder::new());
/// builder.push_names(["coin", "push"], ["thanks", "open"])?;
/// assert_eq!(builder.build()?.output_alphabet().names(), ["open", "thanks"]);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OutputSampleBuilder {
    kind: ModelKind,
    inputs: SampleBuilder,
    names: Interner,
    name_bytes: usize,
    outputs: Vec<Symbol>,
    /// Where the outputs of each row start, and where the last one's end.
    bounds: Vec<u32>,
}

impl OutputSampleBuilder {
    /// A builder of a sample for a Mealy or Moore machine. The alphabet, the split, the rule for conflicts and the
    /// control are those of `inputs`, which has no words yet.
    pub fn new(kind: ModelKind, inputs: SampleBuilder) -> Self {
        OutputSampleBuilder {
            kind,
            inputs,
            names: Interner::default(),
            name_bytes: 0,
            outputs: Vec::new(),
            bounds: vec![0],
        }
    }

    /// The builder of the inputs, for their symbols, for notes and for the names of files. Give it no words.
    #[inline]
    pub fn inputs(&mut self) -> &mut SampleBuilder {
        &mut self.inputs
    }

    /// The symbol that stands for the output `name` in the rows given to [`Self::push`].
    #[inline]
    pub fn output(&mut self, name: &str) -> Symbol {
        // Past the limit the row will be refused, and more names would only take memory.
        self.names.get(name).unwrap_or_else(|| {
            self.name_bytes += name.len();
            if self.check_names().is_ok() { self.names.intern(name) } else { Symbol::new(0) }
        })
    }

    fn check_names(&self) -> Result<()> {
        if self.names.names().len() > limits::MAX_SYMBOLS {
            return Err(Error::limit("distinct outputs", limits::MAX_SYMBOLS));
        } else if self.name_bytes > limits::MAX_NAME_BYTES {
            return Err(Error::limit("bytes in the names of outputs", limits::MAX_NAME_BYTES));
        }
        Ok(())
    }

    /// Adds the row from this line. The last output follows the last input. A Mealy machine's row has an output for
    /// each input. A Moore machine's has those, perhaps after the output before any input, or else only the last.
    ///
    /// # Errors
    ///
    /// A [`SampleError`](super::SampleError) for an invalid row, or an error past the [limits].
    #[inline]
    pub fn push(&mut self, inputs: &[Symbol], outputs: &[Symbol], line: u64) -> Result<()> {
        let fits_moore = self.kind == ModelKind::Moore && [1, inputs.len() + 1].contains(&outputs.len());
        if outputs.len() != inputs.len() && !fits_moore {
            return Err(Error::input(SampleError::OutputCount { inputs: inputs.len(), outputs: outputs.len() }));
        }
        self.check_names()?;
        if self.outputs.len() + outputs.len() > limits::MAX_SAMPLE_OUTPUTS {
            return Err(Error::limit("outputs in a sample", limits::MAX_SAMPLE_OUTPUTS));
        }
        self.inputs.word(inputs, Some(true), line)?;
        self.outputs.extend_from_slice(outputs);
        self.bounds.push(self.outputs.len() as u32);
        Ok(())
    }

    /// As [`Self::push`], by name.
    ///
    /// # Errors
    ///
    /// A [`SampleError`](super::SampleError) for an invalid row, or an error past the [limits].
    pub fn push_names(
        &mut self,
        inputs: impl IntoIterator<Item = impl AsRef<str>>,
        outputs: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        let inputs: Word = inputs.into_iter().map(|name| self.inputs.symbol(name.as_ref())).collect();
        let outputs: Word = outputs.into_iter().map(|name| self.output(name.as_ref())).collect();
        self.push(&inputs, &outputs, self.bounds.len() as u64)
    }

    /// Sorts the rows into a sample.
    ///
    /// # Errors
    ///
    /// [`SampleError::OutputConflicts`] if a history has two outputs, unless [`Conflicts`] resolves that or the
    /// sample is for a stochastic Mealy machine.
    pub fn build(mut self) -> Result<OutputSample> {
        let output_alphabet = Alphabet::of_outputs(Alphabet::in_order(self.names.names()))?;
        let order = output_alphabet.word(self.names.names())?;
        let mut outputs = std::mem::take(&mut self.outputs);
        outputs.iter_mut().for_each(|output| *output = order[output.index()]);

        if let Some(note) = super::confusables::find_confusables(&output_alphabet) {
            self.inputs.note(note);
        }
        let mut rows = Vec::with_capacity(self.bounds.len());
        let words = self.inputs.sort(|node, duplicates| {
            let first = rows.len();
            rows.extend(duplicates.iter().map(|row| row.number()).map(|number| TraceRow {
                node,
                number: number as u32,
                start: self.bounds[number],
                end: self.bounds[number + 1],
            }));
            rows[first..].sort_unstable_by_key(|row| (&outputs[row.start as usize..row.end as usize], row.number));
        })?;
        let mut sample = OutputSample {
            kind: self.kind,
            words,
            output_alphabet,
            rows,
            outputs,
            labels: Vec::new(),
            has_conflicts: false,
        };
        let (labels, conflicts) = collect_first_labels(&sample);
        (sample.labels, sample.has_conflicts) = (labels, !conflicts.is_empty());
        if sample.has_conflicts && self.kind != ModelKind::StochasticMealy {
            self.resolve_conflicts(&mut sample, conflicts)?;
        }
        Ok(sample)
    }

    fn resolve_conflicts(&self, sample: &mut OutputSample, mut conflicts: OutputConflicts) -> Result<()> {
        sample.walk(|row, trace, nodes| {
            for (node, &output) in nodes.iter().zip(trace.outputs) {
                if let Some(votes) = conflicts.get_mut(node) {
                    let vote = votes.entry(output).or_insert(Vote { rows: 0, first_row: row.number });
                    *vote = Vote { rows: vote.rows + 1, first_row: vote.first_row.min(row.number) };
                }
            }
        });
        let histories = conflicts.len();
        let rule = self.inputs.conflicts();
        let note = match rule {
            Conflicts::Refuse => return Err(self.conflict_error(sample, &conflicts)),
            Conflicts::Majority => SampleNote::OutputConflictsResolved { histories },
            Conflicts::Drop => SampleNote::OutputConflictsDropped { histories },
        };
        for (&node, votes) in &conflicts {
            let max_votes = votes.values().map(|vote| vote.rows).max();
            let leaders: Vec<_> = votes.iter().filter(|(_, vote)| Some(vote.rows) == max_votes).collect();
            sample.labels[node as usize] = match leaders[..] {
                [(output, _)] if rule == Conflicts::Majority => output.index() as u32 + 1,
                _ => 0,
            };
        }
        sample.words.notes.push(note.into());
        Ok(())
    }

    /// Returns an error that shows the conflict whose second row comes first.
    fn conflict_error(&self, sample: &OutputSample, conflicts: &OutputConflicts) -> Error {
        let first_two = |(&node, votes): (&u32, &BTreeMap<Symbol, Vote>)| {
            let mut rows: Vec<_> = votes.iter().map(|(&output, vote)| (vote.first_row as usize, output)).collect();
            rows.sort_unstable();
            (rows[1].0, node, [rows[0], rows[1]])
        };
        let (detection_row, node, rows) = conflicts.iter().map(first_two).min().expect("there is a conflict");
        let cause = SampleError::OutputConflicts {
            count: conflicts.len(),
            history: sample.alphabet().text(&super::conflict::get_word_at(sample.words.prefixes(), node)),
            outputs: rows.map(|(_, output)| sample.output_alphabet.name(output).to_owned()),
            rows: rows.map(|(row, _)| self.inputs.locate_row(row)),
        };
        self.inputs.error_at_row(detection_row, cause)
    }
}

/// The rows that give one output after a history.
#[derive(Clone, Copy)]
struct Vote {
    rows: u32,
    first_row: u32,
}

/// For each node that has several outputs, the votes for each.
type OutputConflicts = BTreeMap<u32, BTreeMap<Symbol, Vote>>;

/// Each node's label by the first row that gives it one, and the nodes on which rows disagree.
fn collect_first_labels(sample: &OutputSample) -> (Vec<u32>, OutputConflicts) {
    let (mut labels, mut conflicts) = (vec![0; sample.words.prefixes().len()], OutputConflicts::new());
    sample.for_each_with_nodes(|trace, nodes| {
        for (&node, output) in nodes.iter().zip(trace.outputs) {
            match &mut labels[node as usize] {
                label @ 0 => *label = output.index() as u32 + 1,
                label if *label != output.index() as u32 + 1 => drop(conflicts.insert(node, BTreeMap::new())),
                _ => {}
            }
        }
    });
    (labels, conflicts)
}

impl OutputSample {
    /// The sample of the distinct rows whose indices `keep` accepts, over the same alphabets.
    ///
    /// # Errors
    ///
    /// None in practice: the rows were valid in this sample.
    pub fn part(&self, keep: impl Fn(usize) -> bool) -> Result<OutputSample> {
        let inputs = SampleBuilder::over(self.alphabet()).with_conflicts(Conflicts::Majority);
        let (mut builder, mut index, mut pushed) = (OutputSampleBuilder::new(self.kind, inputs), 0, Ok(()));
        for name in self.output_alphabet.names() {
            builder.output(name);
        }
        self.for_each_distinct(|trace, copies| {
            if keep(index) && pushed.is_ok() {
                pushed = (0..copies).try_for_each(|_| builder.push(trace.inputs, trace.outputs, 0));
            }
            index += 1;
        });
        pushed.and_then(|()| builder.build())
    }
}
