//! The names of the learners.

dfalearn_core::named_enum! {
    /// The learners that ask a teacher.
    #[derive(Default)]
    pub enum Algorithm as "algorithm" {
        /// The best one for what the teacher answers.
        #[default]
        Auto = "auto",
        /// REDIRECT as published.
        Redirect = "redirect",
        /// LEVELED-REDIRECT as published. It needs a length.
        LeveledRedirect = "leveled-redirect",
        /// The same diagrams from far fewer counterexamples.
        RedirectTree = "redirect-tree",
        /// Angluin's L*, with Rivest and Schapire's analysis of counterexamples.
        Lstar = "lstar",
        /// A discrimination tree, which needs the fewest membership queries.
        Ttt = "ttt",
        /// One observation tree, after L#, which needs the fewest steps of a system with state.
        Lsharp = "lsharp",
    }
}
