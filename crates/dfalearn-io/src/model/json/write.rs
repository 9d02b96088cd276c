//! Writing the model file.

use std::io::{self, Write};

use serde::Serialize;

use super::branches::StoredTable;
use super::schema::{StoredSplit, VERSION};
use dfalearn_core::automaton::{Acceptor, Frequencies, Kind, Machine};
use dfalearn_core::sample::Counts;
use dfalearn_core::{
    Alphabet, Detector, Dfa, Mealy, Model, ModelKind, Moore, Split, StateId, Stochastic, StochasticMealy, Symbol,
};

/// A larger table with counts is written as a list of edges, since nearly all of its cells are empty.
const MAX_DENSE_CELLS: usize = 1 << 17;

pub(in crate::model) fn write_model(
    out: &mut dyn Write,
    model: &Model,
    is_incomplete: bool,
    counts: Option<&Counts>,
) -> io::Result<()> {
    let mut object = Object::open(out, "\n ", model.kind(), model.alphabet(), is_incomplete)?;
    as_json_fields(model).write_fields(&mut object)?;
    if let Some(counts) = counts.filter(|_| model.check_is_machine().is_ok()) {
        object.write_counts(counts, model.state_count())?;
        object.write_entry("supports", counts.supports())?;
        if !counts.predecessors().is_empty() {
            object.write_entry("predecessors", counts.predecessors())?;
        }
    }
    writeln!(out, "}}")
}

/// Writes `acceptor` as a JSON model on one line, unminimized and without a line ending.
///
/// # Errors
///
/// The error of `out`.
pub fn write_json(out: &mut dyn Write, alphabet: &Alphabet, acceptor: Acceptor<'_>) -> io::Result<()> {
    Object::open(out, " ", ModelKind::Dfa, alphabet, false)?.write_acceptor(acceptor)?;
    write!(out, "}}")
}

/// The fields of the model file that depend on the kind of model.
trait JsonFields {
    fn write_fields(&self, object: &mut Object<'_>) -> io::Result<()>;
}

/// The only dispatch on the kind of model in any writer. The other formats and the drawings use `render::view`.
fn as_json_fields(model: &Model) -> &dyn JsonFields {
    match model {
        Model::Dfa(dfa) => dfa,
        Model::Mealy(mealy) => mealy,
        Model::Moore(moore) => moore,
        Model::Stochastic(stochastic) => stochastic,
        Model::Detector(detector) => detector,
        Model::StochasticMealy(machine) => machine,
    }
}

impl JsonFields for Dfa {
    fn write_fields(&self, object: &mut Object<'_>) -> io::Result<()> {
        object.write_acceptor(self.acceptor())
    }
}

impl JsonFields for Mealy {
    fn write_fields(&self, object: &mut Object<'_>) -> io::Result<()> {
        object.write_transducer(self)
    }
}

impl JsonFields for Moore {
    fn write_fields(&self, object: &mut Object<'_>) -> io::Result<()> {
        object.write_transducer(self)
    }
}

impl JsonFields for StochasticMealy {
    fn write_fields(&self, object: &mut Object<'_>) -> io::Result<()> {
        let StoredTable { output_alphabet, transitions } = self.table().into();
        object.write_entry("output_alphabet", output_alphabet)?;
        object.write_entry("initial", 0)?;
        object.write_entry("transitions", transitions)
    }
}

impl JsonFields for Stochastic {
    fn write_fields(&self, object: &mut Object<'_>) -> io::Result<()> {
        object.write_frequencies(self.frequencies())?;
        object.write_entry("smoothing", self.smoothing())?;
        self.hidden().map_or(Ok(()), |hidden| object.write_entry("hidden", hidden))
    }
}

impl JsonFields for Detector {
    fn write_fields(&self, object: &mut Object<'_>) -> io::Result<()> {
        object.write_frequencies(self.frequencies())?;
        let parameters = serde_json::to_value(self.parameters())?;
        parameters.as_object().into_iter().flatten().try_for_each(|(key, value)| object.write_entry(key, value))
    }
}

/// A JSON object that is being written, with `separator` between its keys.
struct Object<'a> {
    out: &'a mut dyn Write,
    separator: &'a str,
}

impl<'a> Object<'a> {
    /// Writes the keys that every kind has.
    fn open(
        out: &'a mut dyn Write,
        separator: &'a str,
        kind: ModelKind,
        alphabet: &Alphabet,
        is_incomplete: bool,
    ) -> io::Result<Self> {
        write!(out, r#"{{"format": "dfalearn", "version": {VERSION}, "kind": "{kind}""#)?;
        let mut object = Object { out, separator };
        if is_incomplete {
            object.write_entry("guarantee", "incomplete")?;
        }
        object.write_entry("alphabet", alphabet.names())?;
        let split = match alphabet.split() {
            Split::Unstated => None,
            Split::Characters => Some(StoredSplit::Characters),
            Split::Whitespace => Some(StoredSplit::Whitespace),
            Split::Separator(separator) => Some(StoredSplit::Separator(separator.clone())),
        };
        split.map_or(Ok(()), |split| object.write_entry("split", split))?;
        if let Some(settings) = alphabet.reader_settings() {
            object.write_entry("reader", serde_json::from_str::<serde_json::Value>(settings)?)?;
        }
        Ok(object)
    }

    fn write_acceptor(&mut self, Acceptor { table, outputs }: Acceptor<'_>) -> io::Result<()> {
        self.write_entry("initial", 0)?;
        self.write_entry("accepting", (0..outputs.len()).filter(|&state| outputs[state]).collect::<Vec<_>>())?;
        self.write_rows("transitions", table.states().map(|state| table.row(state).iter().map(|target| target.index())))
    }

    /// Unknown transitions and outputs are `null`, and the dead state has no row.
    fn write_transducer<K: Kind<Output = Option<Symbol>>>(&mut self, machine: &Machine<K>) -> io::Result<()> {
        let count = machine.known_state_count();
        let states = machine.table().states().take(count);
        let dead = machine.dead_state();
        let target = |&state: &StateId| (Some(state) != dead && state.index() < count).then(|| state.index());
        let output = |output: &Option<Symbol>| output.map(Symbol::index);
        self.write_entry("output_alphabet", machine.output_alphabet().names())?;
        self.write_entry("initial", 0)?;
        self.write_rows("transitions", states.clone().map(|state| machine.table().row(state).iter().map(target)))?;
        if K::ON_EDGES {
            self.write_rows("outputs", states.map(|state| machine.borrowed().outputs_of(state).iter().map(output)))?;
        } else {
            self.write_entry("outputs", machine.outputs()[..count].iter().map(output).collect::<Vec<_>>())?;
        }
        machine.observations().map_or(Ok(()), |table| self.write_entry("observations", StoredTable::from(table)))
    }

    fn write_frequencies(&mut self, table: &Frequencies) -> io::Result<()> {
        let symbols = table.alphabet().symbols();
        let targets = |state| symbols.clone().map(move |symbol| table.next(state, symbol).map(StateId::index));
        self.write_entry("initial", 0)?;
        if table.state_count() * symbols.len() > MAX_DENSE_CELLS {
            let edges = table.states().flat_map(|state| {
                let transitions = table.transitions(state).iter();
                transitions.map(move |t| (state.index(), t.symbol.index(), t.target.map(StateId::index), t.count))
            });
            self.write_entry("transitions", [(); 0])?;
            self.write_entry("edges", Vec::from_iter(edges))?;
            return self.write_entry("endings", Vec::from_iter(table.states().map(|state| table.endings(state))));
        }
        self.write_rows("transitions", table.states().map(targets))?;
        self.write_counts(&table.into(), table.state_count())
    }

    fn write_counts(&mut self, counts: &Counts, states: usize) -> io::Result<()> {
        let states = (0..states).map(StateId::new);
        self.write_rows("counts", states.clone().map(|state| counts.row(state).iter()))?;
        self.write_entry("endings", Vec::from_iter(states.map(|state| counts.endings(state))))
    }

    fn write_entry(&mut self, key: &str, value: impl Serialize) -> io::Result<()> {
        write!(self.out, r#",{}"{key}": "#, self.separator)?;
        Ok(serde_json::to_writer(&mut *self.out, &value)?)
    }

    fn write_rows<T: Serialize>(
        &mut self,
        key: &str,
        rows: impl Iterator<Item = impl Iterator<Item = T>>,
    ) -> io::Result<()> {
        write!(self.out, r#",{}"{key}": ["#, self.separator)?;
        let mut cells = Vec::new();
        for (index, row) in rows.enumerate() {
            if index > 0 {
                self.out.write_all(b",")?;
            }
            cells.clear();
            cells.extend(row);
            serde_json::to_writer(&mut *self.out, &cells)?;
        }
        self.out.write_all(b"]")
    }
}
