//! The errors of this module.

use dfalearn_core::message::option;

dfalearn_core::diagnostics! {
    /// Why a sample, a class or an experiment was rejected. Each `distribution` is a name.
    pub enum TheoryError {
        EmptyClass => "a class needs at least one function";
        DomainSizeMismatch { expected: usize, found: usize } => "one function has {expected} values, and another {found}";
        PatternLengthMismatch { expected: usize, found: usize } => "a pattern on {expected} words cannot have {found} values";
        UnaryLeveledClass => "a class of leveled automata needs at least 2 symbols";
        InvalidConstruction => "Lemma 4.5's construction needs 2 or more symbols, and 2, 4, 8, … rows";
        RejectedPositive { word: String } => "{word} is positive in the sample, but the model rejects it";
        AcceptedNegative { word: String } => "{word} is negative in the sample, but the model accepts it";
        FormOfRandomSample { distribution: &'static str } => "only a characteristic sample has a form, not {distribution}";
        SizeOfCharacteristicSample => "a characteristic sample has its own words: give no count and no length";
        NotRandom => "a characteristic sample is not drawn at random";
        EmptyLengthRange { min_length: usize, max_length: usize } =>
            "the shortest length, {min_length}, is above the longest, {max_length}";
        NoMatchingDraw { attempts: usize } => "none of {attempts} draws had the requested length and label: \
            the uniform and length distributions find even the rarest";
        InvalidDelta { delta: f64 } => "{} is a probability above 0 and at most 1, not {delta}", option("delta");
        NoTrials => "there must be at least one trial";
        NoSampleSize { distribution: &'static str } => "Lemma 2 gives no sample size for {distribution}, so one must be given";
    }
}
