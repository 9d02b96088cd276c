//! The test strategies, and their initial weights.

use super::mutations::Mutation;
use super::sweeps::Sweep;
use super::walks::Walk;

#[derive(Clone, Copy, Debug)]
pub(super) enum Strategy {
    Walk(Walk),
    /// Only for a DFA, as are the sweeps. Its teacher answers once, at the end of a word.
    Mutation(Mutation),
    Sweep(Sweep),
}

impl Strategy {
    pub(super) const FOR_SYSTEMS: &[(Strategy, f32)] = &[
        (Strategy::Walk(Walk::NextInputs), 3.2),
        (Strategy::Walk(Walk::UnseenInput), 1.5),
        (Strategy::Walk(Walk::NewPairs), 0.7),
        (Strategy::Walk(Walk::Live(3)), 2.4),
        (Strategy::Walk(Walk::Live(15)), 1.2),
        (Strategy::Walk(Walk::EarlierSuffix), 3.0),
        (Strategy::Walk(Walk::EarlierEnding), 4.0),
        (Strategy::Walk(Walk::UnseenSuffix), 6.0),
        (Strategy::Walk(Walk::EditedCounterexample), 1.8),
        (Strategy::Walk(Walk::RareOutputs), 1.2),
        (Strategy::Walk(Walk::PerturbedPath), 1.6),
        (Strategy::Walk(Walk::Loops), 2.0),
        (Strategy::Walk(Walk::Repeats), 0.8),
        (Strategy::Walk(Walk::IgnoredStep), 0.5),
        (Strategy::Walk(Walk::Uniform), 1.2),
    ];

    pub(super) const FOR_WORDS: &[(Strategy, f32)] = &[
        (Strategy::Mutation(Mutation::Edits), 2.0),
        (Strategy::Mutation(Mutation::None), 1.0),
        (Strategy::Mutation(Mutation::BoundaryChange), 1.0),
        (Strategy::Mutation(Mutation::Number), 1.0),
        (Strategy::Mutation(Mutation::Field), 1.5),
        (Strategy::Mutation(Mutation::Splice), 1.0),
        (Strategy::Mutation(Mutation::Crossover), 1.5),
        (Strategy::Mutation(Mutation::RandomWp), 1.0),
        (Strategy::Walk(Walk::NewPairs), 0.3),
        (Strategy::Walk(Walk::EarlierSuffix), 0.5),
        (Strategy::Walk(Walk::Repeats), 0.3),
        (Strategy::Walk(Walk::Uniform), 0.3),
        (Strategy::Sweep(Sweep::ShortWords), 0.3),
        (Strategy::Sweep(Sweep::Classes), 6.0),
        (Strategy::Sweep(Sweep::Insertions), 4.0),
        (Strategy::Sweep(Sweep::Substitutions), 2.0),
        (Strategy::Sweep(Sweep::LiveEdges), 1.5),
        (Strategy::Sweep(Sweep::AllEdges), 3.0),
        (Strategy::Sweep(Sweep::Endings), 3.0),
        (Strategy::Sweep(Sweep::Paths), 1.5),
        (Strategy::Sweep(Sweep::Pairs), 1.0),
        (Strategy::Sweep(Sweep::Brackets), 1.0),
        (Strategy::Sweep(Sweep::Keywords), 2.0),
        (Strategy::Sweep(Sweep::Pumps), 1.0),
        (Strategy::Sweep(Sweep::Numbers), 1.0),
        (Strategy::Sweep(Sweep::Replacements), 1.0),
    ];
}
