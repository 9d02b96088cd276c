//! The teacher that answers from a BDD, which OxiDD builds gate by gate.

mod gates;
mod manager;
mod teacher;

use oxidd_core::function::{BooleanFunction, Function};
use oxidd_core::util::AllocResult;
use oxidd_core::{HasLevel, HasWorkers, InnerNode, Manager, ManagerRef, Node, WorkerPool};
use oxidd_rules_bdd::complement_edge::EdgeTag;
use rustc_hash::FxHashMap;

use gates::Operator;
use manager::{Bdd, BddManager, get_edge_id, new_manager, set_budget};
pub(super) use teacher::BddTeacher;

use super::budget::Budget;
use super::circuit::{Graph, Literal};
use dfalearn_core::automaton::LeveledDfa;
use dfalearn_core::{Alphabet, Control, Error, Result, Stop};

/// The BDDs of the gates of one graph, which its outputs share.
pub(super) struct Bdds {
    /// By node of the graph.
    built: FxHashMap<usize, Bdd>,
    manager: BddManager,
    variables: usize,
    /// The steps that the manager still has capacity for. A step makes at most one node.
    capacity: u64,
}

impl Bdds {
    /// Returns `None` if the memory for `capacity` steps cannot be reserved.
    pub(super) fn new(variables: usize, capacity: u64) -> Option<Self> {
        let manager = new_manager(variables, capacity + capacity / 4 + variables as u64)?;
        Some(Bdds { built: FxHashMap::default(), manager, variables, capacity })
    }

    pub(super) fn has_capacity_for(&self, budget: &Budget) -> bool {
        budget.max_steps() <= self.capacity
    }

    /// The minimal leveled DFA of `root`. The gates that were finished stay, even if the budget runs out.
    pub(super) fn build_leveled(
        &mut self,
        graph: &Graph,
        root: Literal,
        budget: &Budget,
        max_states: usize,
    ) -> Result<LeveledDfa> {
        set_budget(&self.manager, budget);
        // An operation recurses once for each level, and the manager's own thread has the stack for that.
        let bdd = self.manager.clone().workers().install(|| self.build(graph, root, budget));
        self.capacity = self.capacity.saturating_sub(budget.used_steps());
        self.unroll(&bdd?, max_states, budget.control())
    }

    fn build(&mut self, graph: &Graph, root: Literal, budget: &Budget) -> Result<Bdd> {
        let out_of_memory = |_| Error::Stopped(Stop::StepLimit(budget.max_steps()));
        for gate in gates::plan_gates(graph, root, |node| self.built.contains_key(&node)) {
            let mut combined = self.get_bdd(gate.operands[0]).map_err(out_of_memory)?;
            for &operand in &gate.operands[1..] {
                let combine = |operand: Bdd| match gate.operator {
                    Operator::And => operand.and(&combined),
                    Operator::Xor => operand.xor(&combined),
                };
                combined = self.get_bdd(operand).and_then(combine).map_err(out_of_memory)?;
                budget.spend(0)?;
            }
            self.built.insert(gate.node, combined);
        }
        self.get_bdd(root).map_err(out_of_memory)
    }

    /// The BDD of a constant, a variable, or a gate that is built.
    fn get_bdd(&self, literal: Literal) -> AllocResult<Bdd> {
        let bdd = match (self.built.get(&literal.node()), literal.node().checked_sub(1)) {
            (Some(bdd), _) => bdd.clone(),
            (None, None) => self.manager.with_manager_shared(|manager| Bdd::f(manager)),
            (None, Some(level)) => self.manager.with_manager_shared(|manager| Bdd::var(manager, level as u32))?,
        };
        if literal.is_negated() { bdd.not() } else { Ok(bdd) }
    }

    /// Gives each function a state on every level that it is reached on.
    fn unroll(&self, bdd: &Bdd, max_states: usize, control: &Control) -> Result<LeveledDfa> {
        bdd.with_manager_shared(|manager, root| {
            let (mut level, mut levels, mut states) = (vec![root], Vec::new(), 1);
            while states <= max_states && levels.len() < self.variables {
                control.check()?;
                let mut indices = FxHashMap::with_capacity_and_hasher(2 * level.len(), Default::default());
                let (mut next, mut rows) = (Vec::new(), Vec::with_capacity(2 * level.len()));
                for edge in level {
                    let cofactors = match manager.get_node(edge) {
                        // OxiDD keeps the edge for 1 first.
                        Node::Inner(node) if node.level() as usize == levels.len() => {
                            [node.child(1), node.child(0)].map(|child| child.with_tag(child.tag() ^ edge.tag()))
                        }
                        _ => [edge; 2],
                    };
                    rows.extend(cofactors.map(|cofactor| {
                        *indices.entry(get_edge_id(cofactor) as u32).or_insert_with(|| {
                            next.push(cofactor);
                            next.len() as u32 - 1
                        })
                    }));
                }
                states += next.len();
                levels.push(rows);
                level = next;
            }
            if states > max_states {
                return Err(Error::Stopped(Stop::StateLimit(max_states)));
            }
            let terminals = level.iter().map(|edge| edge.tag() == EdgeTag::None).collect();
            LeveledDfa::from_levels(&Alphabet::numbered(2)?, levels, terminals)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_that_exceeds_its_budget_does_not_corrupt_the_cache() {
        let (mut graph, control) = (Graph::new(24), Control::new());
        let mut both = |level| graph.and(Literal::variable(level), Literal::variable(level + 12));
        let pairs = (0..12).map(|level| !both(level).unwrap()).collect();
        let root = graph.and_all(pairs).unwrap();
        let (mut bdds, mut attempts) = (Bdds::new(24, 1 << 22).unwrap(), 0);
        let leveled = loop {
            attempts += 1;
            match bdds.build_leveled(&graph, root, &Budget::new(1_000 * attempts, &control), usize::MAX) {
                Err(Error::Stopped(Stop::StepLimit(_))) => {}
                result => break result.unwrap(),
            }
        };
        assert!(attempts > 2, "{attempts}");
        assert_eq!(leveled.count_words(), 3_u32.pow(12).into());
    }
}
