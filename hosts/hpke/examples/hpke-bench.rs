//! Single-shot seal and open, against the faster of the two other implementations.

use std::hint::black_box;

use hpke_host::{Hpke, Mode, Setting, implementations};
use owl_hpke::runtime::PROVIDER;

fn race(title: &str, setting: &Setting, operation: impl Fn(&mut dyn Hpke)) -> f64 {
    let operation = &operation;
    let mut turns =
        implementations(setting).map(|mut rival| (rival.name(), move || operation(&mut *rival)));
    measure::race(
        title,
        &mut turns.each_mut().map(|(name, turn)| -> measure::Rival { (name, turn) }),
    )
}

fn main() {
    let (largest_with_target, target) =
        if cfg!(feature = "fast") { (16384, 2.2) } else { (1024, 1.0) };
    for mode in [Mode::AuthPsk, Mode::Base] {
        let setting = Setting::sample(mode);
        for size in [0, 1024, 16384] {
            let plaintext = vec![7; size];
            let envelope = implementations(&setting)[0].seal_once(b"header", &plaintext);
            let title = |call| format!("HPKE {mode:?} {call}, {size} B, {PROVIDER}");
            let seal = race(&title("seal"), &setting, |rival| {
                drop(black_box(rival.seal_once(b"header", &plaintext)))
            });
            let open = race(&title("open"), &setting, |rival| {
                assert!(rival.open_once(b"header", &envelope).is_some())
            });
            for (call, ratio) in [("seal", seal), ("open", open)] {
                let name = format!("{}: times as fast as the faster peer", title(call));
                measure::report(&name, ratio, (size <= largest_with_target).then_some(target));
            }
        }
    }
}
