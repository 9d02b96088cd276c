//! A system that simulates a known Mealy or Moore machine.

use crate::base::Teacher;
use crate::error::TeacherError;
use crate::fingerprint::fingerprint;
use crate::system::System;
use crate::teacher::AnyTeacher;
use dfalearn_core::{Alphabet, Error, Model, Result, StateId, Symbol};

/// Runs a known machine. Unless it is a [black box](Self::black_box), a learner gets perfect counterexamples from it.
pub struct MachineSystem {
    model: Model,
    state: StateId,
    is_black_box: bool,
}

impl MachineSystem {
    /// Creates the system that simulates `model`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `model` is no finite-state machine, or has an unknown output.
    pub fn new(model: impl Into<Model>) -> Result<Self> {
        let model = model.into().minimize();
        model.check_is_machine()?;
        let machine = model.machine();
        if let Some((edge, _)) =
            machine.table().edges().find(|(edge, _)| machine.step(edge.source, edge.symbol).1.is_none())
        {
            return Err(Error::input(TeacherError::UnknownOutput { input: model.alphabet().quote(&[edge.symbol]) }));
        }
        Ok(MachineSystem { model, state: StateId::INITIAL, is_black_box: false })
    }

    /// Gives no counterexamples, so that hypotheses are tested as they would be on a live system.
    #[must_use]
    pub fn black_box(self) -> Self {
        MachineSystem { is_black_box: true, ..self }
    }
}

impl Teacher for MachineSystem {
    fn alphabet(&self) -> &Alphabet {
        self.model.alphabet()
    }
}

impl System for MachineSystem {
    fn reset(&mut self) -> Result<Option<&str>> {
        self.state = StateId::INITIAL;
        let machine = self.model.machine();
        Ok(machine.output_name(machine.state_output(self.state)))
    }

    #[inline]
    fn step(&mut self, input: Symbol) -> Result<&str> {
        let machine = self.model.machine();
        let (next, output) = machine.step(self.state, input);
        self.state = next;
        Ok(machine.output_name(output).expect("every output is known"))
    }
}

impl AnyTeacher for MachineSystem {
    fn system(&mut self) -> Option<&mut dyn System> {
        Some(self)
    }

    fn is_finite(&self) -> bool {
        true
    }

    fn target_machine(&self) -> Option<&Model> {
        (!self.is_black_box).then_some(&self.model)
    }

    fn identity(&self) -> Option<String> {
        let machine = self.model.machine();
        let targets = machine.table().edges().flat_map(|(_, target)| (target.index() as u32).to_le_bytes());
        let outputs: Vec<_> = match &self.model {
            Model::Mealy(mealy) => mealy.outputs().to_vec(),
            _ => machine.table().states().map(|state| machine.state_output(state)).collect(),
        };
        let names = outputs.into_iter().map(|output| machine.output_name(output).unwrap_or_default());
        Some(fingerprint(targets.chain(names.flat_map(|name| name.bytes().chain([0])))))
    }
}
