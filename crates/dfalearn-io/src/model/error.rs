//! The errors and notes of model files.

use dfalearn_core::message::{OptionRef, format_count, option, quote};
use dfalearn_core::{ModelKind, diagnostics};

use super::format::ModelFormat;

fn build_kind_option(name: &'static str) -> OptionRef {
    option("kind").with_choice(name)
}

diagnostics! {
    /// Why a model could not be read or written.
    pub enum ModelError {
        EmptyFile => "the file is empty";
        UnknownFormat => "this is not a model: expected a model file, DOT, JFLAP or AT&T text";
        UnknownExtension { extension: String } =>
            "the extension {} is no model format: use one of {}", quote(extension), ModelFormat::NAMES.join(", ");
        DrawingAsInput => "a drawing cannot be read back as a model";
        RegexAsInput => "a regular expression is not read as a model file: give it to `query` as the teacher";
        NoStates => "there are no states in this file";
        NoInitialState => "no start state is marked: name one with {}", option("initial");
        UnknownInitialState { name: String } =>
            "{} names the state {}, but there is no such state", option("initial"), quote(name);
        InitialStateNotUnique { kind: ModelKind } => "a {} has one start state: name it with {}", kind.noun(), option("initial");
        UnsupportedType { machine: &'static str, name: String } => "this is {machine}, not a DFA: its type is {}", quote(name);
        UnsupportedLabel { machine: &'static str, label: String } =>
            "the label {} indicates {machine}: if it is a symbol of a DFA, pass {}", quote(label), build_kind_option("dfa");
        UnsupportedAttribute { machine: &'static str, name: String } =>
            "the attribute {} indicates {machine}, which is not supported", quote(name);
        TransducerArc { input: String, output: String } =>
            "this is a transducer, not a DFA: an arc reads {} and writes {}", quote(input), quote(output);
        OutputOrWeight { output: String } =>
            "this is a transducer with the output {}: if that is a weight, pass {}", quote(output), build_kind_option("dfa");
        AmbiguousKind { label: String, kinds: [ModelKind; 2] } =>
            "the label {} makes the kind ambiguous: pass {} or {} for a {}",
            quote(label), build_kind_option(kinds[0].name()), build_kind_option(kinds[1].name()), kinds[1].noun();
        AmbiguousEpsilon { label: &'static str } => "the label {label} may be a symbol or an empty move: pass {} or {}",
            option("zero").with_choice("symbol"), option("zero").with_choice("empty");
        AmbiguousRange { label: String } =>
            "the label {} may hold a range: list its symbols, or pass {} if it is one symbol", quote(label), build_kind_option("dfa");
        UnknownSplitTag { tag: String } => "dfalearn_split has the unknown value {}", quote(tag);

        DotSyntax { expected: &'static str, found: Option<String> } => "not valid DOT: expected {expected}, but found {}",
            found.as_deref().map_or("the end of the file".to_owned(), quote);
        DotUnterminated { token: &'static str } => "not valid DOT: the {token} that starts here is never closed";
        UndirectedGraph => "this is an undirected graph, not a DFA: an automaton starts with \"digraph\"";
        UnlabelledEdge => "this edge has no label: give it a symbol, or ε for an empty move";
        MalformedEdgeLabel { kind: ModelKind, expected: &'static str, label: String } =>
            "in a {} an edge's label is {expected}, and not {}: for a DFA, pass {}", kind.noun(), quote(label), build_kind_option("dfa");
        MissingStateOutput { state: String } =>
            "the state {} has no output: label it as \"name|output\", or pass {}", quote(state), build_kind_option("dfa");
        Nondeterministic { kind: ModelKind, state: String, input: String } =>
            "the state {} has two transitions on {}, so this is no deterministic {}: if it is a DFA, pass {}",
            quote(state), quote(input), kind.noun(), build_kind_option("dfa");
        SeveralOutputs { state: String, input: String } =>
            "the state {} has two transitions on {}, so this is no deterministic Mealy machine: \
             pass {} for a nondeterministic one, or {} for a DFA",
            quote(state), quote(input), build_kind_option("stochastic-mealy"), build_kind_option("dfa");
        UnobservableTarget { state: String, input: String, output: String } =>
            "the state {} has two targets on {} with the output {}, but the output must determine the target",
            quote(state), quote(input), quote(output);
        ProbabilitySum { state: String, input: String, sum: f64 } =>
            "the probabilities of the state {} on {} sum to {sum}, and not to 1", quote(state), quote(input);
        ProbabilityMismatch { state: usize, input: usize } =>
            "the probabilities of state {state} on input {input} differ from those of its counts: remove one or the other";
        FormatRequiresProbabilities { kind: ModelKind } =>
            "prism is a format of stochastic Mealy machines and of machines with minority outputs, and this is a {}", kind.noun();
        BranchRowLength { state: usize, input_count: usize } =>
            "row {state} must have a list of outputs for each of the {input_count} inputs";
        FomaSpace => "foma's DOT cannot distinguish a space symbol from a separator: use its `write att`";

        FlagDiacritic { label: String } =>
            "{} is a flag diacritic, which is no symbol: in foma, run `eliminate flags` first", quote(label);
        Wildcard { label: String } => "{label} stands for symbols that the file does not name";
        SymbolTableAsInput => "this is a symbol table (a name and a number on each line), not an automaton";
        InvalidStateNumber { field: String } => "expected a state's number in AT&T text, but found {}", quote(field);
        InvalidWeight { field: String } => "{} is not a weight", quote(field);
        TooManyFields => "a line of AT&T text has at most five fields";

        XmlSyntax { cause: quick_xml::Error } => "not a valid JFLAP file: {cause}";
        XmlTruncated => "not a valid JFLAP file: it ends before </structure>";
        XmlNestedMarkup { element: String } => "not a valid JFLAP file: <{element}> holds more than text";
        MissingEndpoint => "not a valid JFLAP file: a transition lacks its <from> or <to>";
        MissingStateId => "not a valid JFLAP file: a state has no id";
        DuplicateStateId { id: String } => "not a valid JFLAP file: two states have the id {}", quote(id);
        UndeclaredState { id: String } => "a transition names the state {}, which does not exist", quote(id);

        JsonSyntax { cause: std::sync::Arc<serde_json::Error> } => "not a valid model file: {cause}";
        MissingHeader =>
            r#"this is not a model file: it needs "format": "dfalearn", "version": 1 and a "kind" such as "dfa""#;
        UnsupportedVersion { version: u64, supported: u64 } =>
            "this model file is version {version}, and this release reads version {supported}: upgrade dfalearn";
        UnknownKind { name: String } =>
            "this release reads no model of the kind {}, only {}", quote(name), ModelKind::NAMES.join(", ");
        MissingField { key: &'static str } => "not a valid model file: missing field `{key}`";
        OutputRowMismatch => r#""outputs" and "transitions" must each have a row for each state"#;
        NullCount => "a count is a number, never null";
        NullTransition => "a DFA has no unknown transition: replace null with a state that rejects";
        StateOutOfRange { role: &'static str, state: usize, state_count: usize } =>
            "the {role} state {state} does not exist: there are {state_count} states";

        FlexFringeNoCounts => "this FlexFringe model has no counts or labels (\"fin:\", \"final_counts\" or \"trans_counts\"): \
            models with only outputs or probabilities are not read";
        FlexFringeClass { class: String } =>
            "this is a FlexFringe classifier, not a DFA: it has the class {}, and only 0 and 1 are read", quote(class);
        FlexFringeNoPositiveType { types: Vec<String> } => "a FlexFringe DFA accepts the type 1, but this one has types such as {}",
            Vec::from_iter(types.iter().take(3).map(|name| quote(name))).join(", ");
        FlexFringeGuard { symbol: String } => "the edges for {} have guards on attributes, which are not read", quote(symbol);
        FlexFringeNumber { text: String } => "{} is no count or state of a FlexFringe model", quote(text);
        UnknownSymbol { name: String } => "the symbol {} is not in the model's alphabet", quote(name);

        UnrepresentableSymbol { format: ModelFormat, name: String } =>
            "the format {format} cannot hold the symbol {}: save as .json or .dot", quote(name);
        FormatRequiresDfa { format: ModelFormat, kind: ModelKind } =>
            "the format {format} is for DFAs: save a {} as .json, .dot or .svg", kind.noun();
        CountsMismatch => "the counts are those of another model";
        MissingCounts => "{} needs counts, and this model has none: count a sample on it first", option("min_support");
        SymbolTableExists => "this file is not the symbol table of the model that was replaced, so it was kept, and the \
            new model has no table: move this file or choose another output name";
    }
}

diagnostics! {
    /// How a model file was interpreted.
    pub enum ModelNote {
        MostLikelyOutputs => "Each transition was given its most likely output.";
        UniformProbabilities => "The file has no probabilities, so the outputs of each transition were made equally likely.";
        Incomplete => "The learner of this model was stopped early.";
        CountsDropped => "Its states were renumbered, so its counts were dropped.";
        WeightsDropped => "Weights were dropped: a word is accepted if it has any path to a final state.";
        InitialOutputUnknown => "A Mealy machine has no output before an input, so that one is unknown.";
        InitialOutputDropped => "A Mealy machine has no output before an input, so that one was dropped.";
        Determinized { has_epsilon: bool } =>
            "This is an NFA{}, and was determinised.", has_epsilon.then_some(" with empty moves");
        NoAcceptingState => "No state is marked as accepting, so every word is rejected.";
        UnknownTransitions { kind: ModelKind, count: u64 } =>
            "This {} has no edge for {}. What follows there is unknown.", kind.noun(), format_count(*count, "transition");
        InferredKind { kind: ModelKind, label: String, alternative: ModelKind } =>
            "This was read as a {}. If {} is a label of a {}, pass {}.",
            kind.noun(), quote(label), alternative.noun(), build_kind_option(alternative.name());
        LabelSplit { label: String } => "A label such as {} was read as a list of symbols.", quote(label);
        LabelNotSplit { label: String } => "A label such as {} was read as one symbol, as AALpy reads it.", quote(label);
        SplitAtFirstSlash { label: String } =>
            "In a label such as {}, the input was taken to end at the first slash, as AALpy reads it.", quote(label);
        EdgesMerged { is_strict: bool, label_count: u64 } => "Since {}, parallel edges are one, as in Graphviz. That loses {}.",
            if *is_strict { "the graph is strict" } else { "edges have the same key" }, format_count(*label_count, "label");
        JflapLabelSplit => "Labels such as \"a,b\" were read as a choice of symbols; JFLAP itself reads the comma too.";
        FlexFringeStochastic => "Read FlexFringe's counts as a stochastic model, with dfalearn's smoothing.";
        FlexFringeDfa => "Read FlexFringe's model as a DFA that accepts where most words that ended had the type 1.";
    }
}

impl From<ModelError> for dfalearn_core::Error {
    fn from(cause: ModelError) -> Self {
        Self::input(cause)
    }
}

/// Wraps the error as [`dfalearn_core::output::write_file`] expects.
impl From<ModelError> for std::io::Error {
    fn from(cause: ModelError) -> Self {
        Self::other(dfalearn_core::Error::input(cause))
    }
}
