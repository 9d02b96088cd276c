//! The errors of this crate.

use dfalearn_core::message::{Message, OptionRef, option, quote};

fn describe_label(is_accepted: bool) -> &'static str {
    if is_accepted { "accepted" } else { "rejected" }
}

dfalearn_core::diagnostics! {
    /// Why options, a teacher and a learner cannot be combined.
    pub enum QueryError {
        OptionNeedsSystem { name: OptionRef } => "{} is for a system that takes steps", name;
        OptionNeedsWords { name: OptionRef } =>
            "{} is for a teacher of words: a system has {} and {}", name, option("max_steps"), option("traces");
        OptionNeedsMembership { name: OptionRef } =>
            "{} is for lstar and ttt, which ask membership and take no length", name;
        OptionNeedsSmallest { name: OptionRef } => "{} is for learners from smallest counterexamples", name;
        AlgorithmNeedsSystem => "lsharp needs a system that takes steps";
        AlgorithmNeedsWords { algorithm: &'static str } => "{algorithm} cannot learn a system: choose lsharp, lstar or ttt";
        AlgorithmNeedsLength => "leveled-redirect needs a length ({})", option("length");
        AlgorithmTakesNoLength { algorithm: &'static str } =>
            "{algorithm} takes no length: choose leveled-redirect or redirect-tree";
        KindNeedsOtherTeacher { kind: &'static str } =>
            "a system is not learned as a {kind}: choose mealy, moore or stochastic-mealy";
        NotASystem => "this teacher is not a system that takes steps";
        NoMembership => "lstar, ttt and tests need a teacher that answers membership queries";
        NoSmallestCounterexamples =>
            "this teacher gives no smallest counterexamples: give a length up to which to ask about every word ({})",
            option("max_length");
        CannotEnumerate => "words cannot be enumerated, since this teacher does not answer membership";
        EvenVotes { votes: usize } => "{votes} votes may have no majority: choose an odd number";
        InvalidWord { list: &'static str, cause: Message } => "in the {list}, {}", cause;
        TracesWithoutOutputs => "the traces have no outputs";
        NoAcceptedWord { query_count: u64 } =>
            "the teacher accepted none of {query_count} words, so there is nothing to learn from: \
             give a few words that it accepts as examples";
        InvalidRedirect => "only a B-edge can be redirected, and only to a word smaller than its own";
        InvalidExtension => "only a B-edge can be extended";
    }
}

dfalearn_core::diagnostics! {
    /// Why a check has neither passed nor failed.
    pub enum CheckError {
        DfaNeedsWords => "a DFA is checked against a teacher of words";
        MachineNeedsSystem { kind: &'static str } => "a {kind} is checked against a system with state";
        SymbolNotInTeacher { name: String } => "the model has the symbol {}, which the teacher lacks", quote(name);
        InputNotInModel { name: String } =>
            "nothing was shown: no difference was found, but the system has the input {}, which the model lacks", quote(name);
        UnknownTransition { inputs: String } =>
            "nothing was shown: no difference was found, but the model's output on {inputs} is unknown";
        IncompleteModel =>
            "nothing was shown: no run violates the rule, but the model is incomplete, since its learner was stopped early";
        NoTests => "nothing was shown: no test was run";
        RuleNeedsSystem => "a rule is checked against a model, or against a system with state";
        SuiteNeedsSystem => "a suite is replayed on a system with state";
        SuiteNeedsOutputs => "a conformance suite is for a Mealy or Moore machine";
        SuiteNeedsCompleteModel { inputs: String } =>
            "a conformance suite needs a complete model, but the output on {inputs} is unknown";
        SuiteInputNotInSystem { name: String } => "the suite has the input {}, which the system lacks", quote(name);
    }
}

dfalearn_core::diagnostics! {
    /// Why a cache file cannot be used.
    pub enum CacheError {
        UnnamedTeacher => "a cache needs a teacher with a name, to tell it from other teachers";
        NotARegularFile => "a cache must be an ordinary file";
        Locked => "another run is using this cache";
        NotACache => "this is not a dfalearn cache: name another file";
        UnsupportedVersion { version: u64, max_version: u64 } =>
            "this cache has version {version}, and this release reads up to {max_version}: name another file";
        TeacherMismatch =>
            "this cache was made by another teacher (its command or its code has changed): name another file";
        KindMismatch => "this cache was made by another kind of teacher: name another file";
        AlphabetMismatch { name: String } =>
            "this cache was made with another alphabet, which has {}: name another file", quote(name);
        MalformedLine => "this line of the cache is damaged: delete it, and it is asked again";
    }
}

dfalearn_core::diagnostics! {
    /// Why a teacher's answers cannot be used. These are causes of [`Error::Teacher`](dfalearn_core::Error::Teacher).
    pub enum AnswerError {
        ContradictsExample { is_accepted: bool } =>
            "it {} this word, which the examples list as {}", describe_label(*is_accepted), describe_label(!is_accepted);
        ContradictsCounterexample { was_accepted: bool } =>
            "it {} this word, then gave it as a counterexample that is {}",
            describe_label(*was_accepted), describe_label(!was_accepted);
        ChangedLabel { was_accepted: bool } =>
            "it changed its answer: first {}, then {}. If it is noisy, take the majority of several votes ({})",
            describe_label(*was_accepted), describe_label(!was_accepted), option("votes");
        ChangedMajority { was_accepted: bool, votes: usize } =>
            "it changed its answer: first {}, then {}. Each was the majority of {votes} votes: take more",
            describe_label(*was_accepted), describe_label(!was_accepted);
        SymbolOutsideAlphabet => "its counterexample has a symbol outside the alphabet";
        NotSmallest { word: String } => "{word} contradicts its earlier answers, so one of them was not the smallest";
        TooManyOutputs => "it has too many distinct outputs: report only the kind of each";
        NoMajority { transcripts: String } =>
            "it answered them in two ways, and neither had a clear majority:\n{transcripts}\n\
             Check that a reset clears all of its state, and that its outputs hold no time or random number. \
             If it is random by design, learn it with {}", option("kind").with_choice("stochastic-mealy");
        UnrepeatableViolation => "it violated the rule once, and then gave other outputs";
        UnrepeatableDifference => "it differed from the model once, and then did not";
    }
}
