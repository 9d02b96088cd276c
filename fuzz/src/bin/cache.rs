//! The cache of answers, and learning from whatever it claims. The first byte selects the learner, the
//! kind of teacher, and whether the input follows a true header.
#![no_main]

use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use dfalearn::active::{Algorithm, Learner, MembershipOptions};
use dfalearn::teacher::{ClosureSystem, ClosureTeacher};
use dfalearn::{Alphabet, Result};
use dfalearn_fuzz::{create_control, log_result};

const SYSTEM: u8 = 8;

static HEADERS: LazyLock<[String; 2]> = LazyLock::new(|| {
    [0, SYSTEM].map(|choice| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let _ = learn(file.path(), choice);
        std::fs::read_to_string(&file).unwrap().split_inclusive('\n').next().unwrap().to_owned()
    })
});

fn learn(cache: &Path, choice: u8) -> Result<()> {
    let algorithm = if choice & 1 == 0 { Algorithm::Auto } else { Algorithm::Lstar };
    let votes = (choice & 2 != 0).then_some(3);
    let membership = MembershipOptions { cache: Some(cache.into()), tests: Some(10), votes, ..Default::default() };
    let (learner, bits) = (Learner { algorithm, membership, ..Learner::default() }, Alphabet::from_characters("01")?);
    if choice & SYSTEM == 0 {
        let teacher = ClosureTeacher::of_text(bits, |text| Ok(!text.contains("000")));
        return learner.learn(&mut teacher.named("tomita 4"), &create_control()).map(drop);
    }
    let step = |zeros: &mut u8, bit: &str| {
        *zeros = if bit == "1" && *zeros < 3 { 0 } else { 3.min(*zeros + 1) };
        Ok(u8::from(*zeros < 3))
    };
    learner.learn_system(&mut ClosureSystem::new(bits, || Ok(0), step).named("tomita 4"), &create_control()).map(drop)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[choice, ref lines @ ..] = data else { return };
    let header = &HEADERS[usize::from(choice & SYSTEM != 0)];
    let before = [if choice & 4 == 0 { header.as_bytes() } else { &[] }, lines].concat();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&before).unwrap();
    log_result(learn(file.path(), choice));
    let whole_lines = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
    assert!(std::fs::read(&file).unwrap().starts_with(&before[..whole_lines]), "a whole line was lost");
});
