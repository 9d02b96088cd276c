//! An OxiDD manager whose operations can be stopped.
//!
//! OxiDD's ready-made managers run each operation to its end, which may take hours and need not make a node.
//! But an operation looks in the apply cache at every step. So this manager has a cache of its own, which counts the
//! steps, and answers everything with a terminal once the budget is exhausted. The operation then returns at once.

use std::sync::{Mutex, MutexGuard};

use oxidd_core::util::{DropWith, Own, Ref};
use oxidd_core::{ApplyCache, Edge, HasApplyCache, Manager, ManagerEventSubscriber, ManagerRef};
use oxidd_manager_index::manager as index;
use oxidd_manager_index::node::fixed_arity::{NodeWithLevel, NodeWithLevelCons};
use oxidd_manager_index::terminal_manager::{StaticTerminalManager, StaticTerminalManagerCons};
use oxidd_rules_bdd::complement_edge::{BCDDFunction, BCDDOp, BCDDRules, BCDDTerminal, EdgeTag};

use crate::budget::Budget;

/// Steps are cheaper than reading the clock, so they are charged in batches.
const STEPS_PER_BATCH: u64 = 1 << 10;

/// The cache starts small, so that a short run does not pay for a large one, and grows with the steps taken.
const INITIAL_SLOTS: usize = 1 << 13;
const STEPS_PER_SLOT: u64 = 24;
const MAX_SLOTS: usize = 1 << 20;

/// The address space that a manager reserves besides its nodes, nearly all of it for its worker's stack.
const RESERVED_BYTES: usize = 5 << 28;

type Nodes = NodeWithLevelCons<2>;
type Terminals = StaticTerminalManagerCons<BCDDTerminal>;
type Node<'id> = NodeWithLevel<'id, EdgeTag, 2>;
type IndexEdge<'id> = index::Edge<'id, Node<'id>, EdgeTag>;
type Terminal<'id> = StaticTerminalManager<'id, BCDDTerminal, Node<'id>, EdgeTag, 1>;
type IndexManager<'id> = index::Manager<'id, Node<'id>, EdgeTag, Terminal<'id>, BCDDRules, Cache<IndexEdge<'id>>, 1>;

/// A BDD with complemented edges.
pub(super) type Bdd = BCDDFunction<index::Function<Nodes, EdgeTag, Terminals, TypeConstructors, TypeConstructors, 1>>;
pub(super) type BddManager = index::ManagerRef<Nodes, EdgeTag, Terminals, TypeConstructors, TypeConstructors, 1>;

/// Names the reduction rules and the cache to OxiDD.
pub(super) struct TypeConstructors;

impl index::DiagramRulesCons<Nodes, EdgeTag, Terminals, TypeConstructors, 1> for TypeConstructors {
    type T<'id> = BCDDRules;
}

impl index::ManagerDataCons<Nodes, EdgeTag, Terminals, TypeConstructors, 1> for TypeConstructors {
    type T<'id> = Cache<IndexEdge<'id>>;
}

/// A manager with capacity for `nodes`, or none if the process may not reserve that much: OxiDD would panic.
///
/// The cache identifies operands by ID, which garbage collection would reuse. So the caller stays below 90% of `nodes`.
pub(super) fn new_manager(variables: usize, nodes: u64) -> Option<BddManager> {
    let bytes = usize::try_from(16 * nodes).ok()?.checked_add(RESERVED_BYTES)?;
    std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).ok()?;
    let slots = std::iter::repeat_with(|| None).take(INITIAL_SLOTS).collect();
    let cache = Cache(Mutex::new(Entries { slots, budget: None, steps: 0 }));
    let manager: BddManager = index::new_manager(u32::try_from(nodes).ok()?, 1, 1, cache);
    manager.with_manager_exclusive(|manager| manager.add_vars(variables as u32));
    Some(manager)
}

/// Charges the next operations to `budget`. Their results are invalid if it is exceeded.
pub(super) fn set_budget(manager: &BddManager, budget: &Budget) {
    manager.with_manager_shared(|manager| manager.apply_cache().lock().budget = Some(budget.clone()));
}

/// The ID of an edge, which differs from that of its complement.
#[inline]
pub(super) fn get_edge_id<E: Edge<Tag = EdgeTag>>(edge: Ref<'_, E>) -> u64 {
    2 * edge.node_id() as u64 + edge.tag() as u64
}

/// A direct-mapped cache of conjunctions and exclusive ors, the only operations that are used.
pub(super) struct Cache<E: Edge>(Mutex<Entries<E>>);

struct Entries<E: Edge> {
    slots: Vec<Option<(u64, Own<E>)>>,
    /// None once it is exhausted.
    budget: Option<Budget>,
    steps: u64,
}

impl<E: Edge> Cache<E> {
    #[inline]
    fn lock(&self) -> MutexGuard<'_, Entries<E>> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl<E: Edge<Tag = EdgeTag>> Entries<E> {
    /// The key of an operation, and its slot. A manager has fewer than 2^30 nodes.
    #[inline]
    fn slot(&mut self, operator: BCDDOp, operands: &[Ref<'_, E>]) -> (u64, &mut Option<(u64, Own<E>)>) {
        let key = u64::from(operator == BCDDOp::Xor) << 63 | get_edge_id(operands[0]) << 32 | get_edge_id(operands[1]);
        let slot_index = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.slots.len().ilog2());
        (key, &mut self.slots[slot_index as usize])
    }

    #[inline]
    fn count_step(&mut self) {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_PER_BATCH) {
            if self.slots.len() < MAX_SLOTS && self.steps / STEPS_PER_SLOT > self.slots.len() as u64 {
                // The entries are then in the wrong slots, and are soon replaced.
                self.slots.resize_with(2 * self.slots.len(), || None);
            }
            self.budget.take_if(|budget| {
                budget.control().progress("building a BDD", budget.used_steps(), None);
                budget.spend(STEPS_PER_BATCH).is_err()
            });
        }
    }
}

impl<M: Manager<EdgeTag = EdgeTag, Terminal = BCDDTerminal>> ApplyCache<M, BCDDOp> for Cache<M::Edge> {
    #[inline]
    fn get_extended<const EDGES: usize, const NUMBERS: usize>(
        &self,
        manager: &M,
        operator: BCDDOp,
        (operands, _): (&[Ref<'_, M::Edge>], &[u32]),
    ) -> Option<([Own<M::Edge>; EDGES], [u32; NUMBERS])> {
        let mut entries = self.lock();
        if entries.budget.is_none() {
            let terminal = |_| manager.get_terminal(BCDDTerminal).expect("the one terminal is always there");
            return Some((std::array::from_fn(terminal), [0; NUMBERS]));
        }
        match entries.slot(operator, operands) {
            (key, Some((stored_key, result))) if key == *stored_key => {
                Some((std::array::from_fn(|_| manager.clone_edge(result.borrowed())), [0; NUMBERS]))
            }
            _ => {
                entries.count_step();
                None
            }
        }
    }

    #[inline]
    fn add_extended(
        &self,
        manager: &M,
        operator: BCDDOp,
        (operands, _): (&[Ref<'_, M::Edge>], &[u32]),
        (results, _): (&[Ref<'_, M::Edge>], &[u32]),
    ) {
        let mut entries = self.lock();
        if entries.budget.is_some() {
            let (key, slot) = entries.slot(operator, operands);
            // No garbage is collected, so the old result's count of references may stay too high. That avoids a cache miss.
            std::mem::forget(slot.replace((key, manager.clone_edge(results[0]))));
        }
    }

    fn clear(&self, manager: &M) {
        self.lock().slots.iter_mut().filter_map(Option::take).for_each(|(_, result)| manager.drop_edge(result));
    }
}

impl<'id> HasApplyCache<IndexManager<'id>, BCDDOp> for Cache<IndexEdge<'id>> {
    type ApplyCache = Self;

    #[inline]
    fn apply_cache(&self) -> &Self {
        self
    }

    fn apply_cache_mut(&mut self) -> &mut Self {
        self
    }
}

impl<E: Edge> DropWith<E> for Cache<E> {
    fn drop_with(self, drop_edge: impl Fn(Own<E>)) {
        self.lock().slots.drain(..).flatten().for_each(|(_, result)| drop_edge(result));
    }
}

// Being a manager depends on this, so if it were for any manager, the compiler would loop.
impl<'id> ManagerEventSubscriber<IndexManager<'id>> for Cache<IndexEdge<'id>> {}
