//! The file formats of models.

dfalearn_core::named_enum! {
    /// A file format for models.
    pub enum ModelFormat as "model format" {
        /// dfalearn's own JSON model file.
        Json = "json",
        /// Graphviz DOT, in the dialect of AALpy and the Automata Wiki.
        Dot = "dot",
        /// JFLAP's XML.
        Jflap = "jff",
        /// The AT&T text of OpenFst.
        Att = "att",
        /// A [drawing](crate::render::drawing), which is written only.
        Svg = "svg",
        /// A [regular expression](dfalearn_core::Dfa::to_regex), which is written only.
        Regex = "regex",
        /// Graphviz DOT, in LearnLib's dialect.
        LearnLib = "learnlib",
        /// An interactive HTML page, which is written only.
        Html = "html",
        /// A Markov decision process in PRISM's language, which is written only.
        Prism = "prism",
    }
}

impl ModelFormat {
    /// Returns the format for a lowercase file `extension`. The empty extension means JSON.
    pub(super) fn from_extension(extension: &str) -> Option<Self> {
        match extension {
            "" => Some(ModelFormat::Json),
            "gv" => Some(ModelFormat::Dot),
            "jflap" => Some(ModelFormat::Jflap),
            "re" => Some(ModelFormat::Regex),
            other => other.parse().ok(),
        }
    }

    /// Returns true for the formats to which the drawing options apply.
    pub(super) fn is_drawing(self) -> bool {
        matches!(self, ModelFormat::Svg | ModelFormat::Html)
    }
}
