//! Errors of the teachers that run no program.

use dfalearn_core::message::{Message, OptionRef};

dfalearn_core::diagnostics! {
    /// Why a teacher cannot be created or queried.
    pub enum TeacherError {
        WithContext { cause: Message, context: Message } => "{}\n{}", cause, context;
        InapplicableOption { option: OptionRef, teachers: &'static str } => "{} is for {teachers}", option;
        ZeroRejectStatus { option: OptionRef } => "{} cannot include 0, which accepts", option;
        OwnAlphabet => "this teacher names its own alphabet";
        NotASystem => "inputs can be tried only on a system with state";
        AlphabetMismatch => "the hypothesis and the target have different alphabets";
        UnknownOutput { input: String } => "this machine cannot teach, since in some state its output on {input} is unknown";
        TooManyWords { length: usize, symbol_count: usize, max_length: usize } =>
            "there are too many words up to length {length} to enumerate: over {symbol_count} symbols the limit is length {max_length}";
        LengthBeyondBound { length: usize, max_length: usize } =>
            "words are tried up to length {max_length}, which is less than {length}";
    }
}
