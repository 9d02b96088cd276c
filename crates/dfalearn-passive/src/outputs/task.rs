//! A sample with outputs, prepared for the merge engine.

use dfalearn_core::automaton::{EdgeOutputs, Kind, StateOutputs};
use dfalearn_core::sample::OutputSample;
use dfalearn_core::{Control, Machine, Model, ModelKind, Result, Stop, Symbol};

use super::codes::Codes;
use crate::merge::{Code, Engine, Labelled};

pub(super) struct Task<'a> {
    pub(super) sample: &'a OutputSample,
    pub(super) codes: Codes,
    pub(super) control: &'a Control,
}

impl<'a> Task<'a> {
    pub(super) fn new(sample: &'a OutputSample, control: &'a Control) -> Self {
        Task { sample, codes: Codes::new(sample), control }
    }

    pub(super) fn is_mealy(&self) -> bool {
        self.sample.kind() == ModelKind::Mealy
    }

    pub(super) fn labelled(&self) -> Labelled {
        if self.is_mealy() { Labelled::OnEdges } else { Labelled::OnNodes }
    }

    pub(super) fn create_engine(&self) -> Engine {
        Engine::with_outputs(self.sample.words(), self.labelled(), &self.codes.by_node)
    }

    /// Returns the minimal machine of the hypothesis in `engine`. `code` gives the output at each node or slot.
    pub(super) fn build_model(&self, engine: &Engine, stop: Option<Stop>, code: &dyn Fn(u32) -> Code) -> Result<Model> {
        Ok(match self.is_mealy() {
            true => self.build_machine::<EdgeOutputs>(engine, stop, code)?.into(),
            false => self.build_machine::<StateOutputs>(engine, stop, code)?.into(),
        })
    }

    fn build_machine<K: Kind<Output = Option<Symbol>>>(
        &self,
        engine: &Engine,
        stop: Option<Stop>,
        code: &dyn Fn(u32) -> Code,
    ) -> Result<Machine<K>> {
        let (inputs, names) = (self.sample.alphabet(), self.sample.output_alphabet());
        let output = |index| self.codes.outputs[code(index) as usize];
        let (table, outputs) = engine.to_table::<K>(inputs.len(), stop, &output, None)?;
        Ok(Machine::with_outputs(inputs.clone(), names.clone(), table, outputs)?.minimize())
    }
}
