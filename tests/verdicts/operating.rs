//! The operating table. `PLUMBLINE_FILES` sets the files in each cell, and `PLUMBLINE_ROWS` their sizes.

use itertools::iproduct;
use plumbline::stats::calibration::Grade;
use plumbline::stats::random::generator;
use plumbline::stats::tails::binomial_at_least;

use crate::worlds::{CONDITIONS, FAULTS, Fault, KINDS, World, grade};

#[test]
fn false_alarms_are_rare_and_faults_get_no_all_clear() {
    let given = |name: &str, quick: &str| std::env::var(name).unwrap_or(quick.into());
    let files: u64 = given("PLUMBLINE_FILES", "10").parse().unwrap();
    let sizes: Vec<usize> =
        given("PLUMBLINE_ROWS", "100,5000").split(',').map(|size| size.parse().unwrap()).collect();
    let mut failures = Vec::new();
    // How often a thing that must be rare happened, of how many files, over all cells.
    let mut totals = [(0, 0); 3];
    let limits = [("false alarms", 0.05), ("faults missed", 0.1), ("faults cleared", 0.01)];
    println!("Of {files} files: alarms/all-clears with no fault, a shift and a tilt");
    for (kind, condition, &size) in iproduct!(KINDS, CONDITIONS, &sizes) {
        let mut line = format!("{kind:?} {condition:?} {size}");
        for fault in FAULTS {
            let world = World(kind, condition, fault);
            let mut random = generator(size as u64, &format!("{world:?}"));
            let grades: Vec<Grade> =
                (0..files).map(|_| grade(&world.read(&world.file(size, &mut random), &[]))).collect();
            let alarms = grades.iter().filter(|&&grade| grade >= Grade::Miscalibrated).count() as u64;
            let clears = grades.iter().filter(|&&grade| grade <= Grade::Good).count() as u64;
            line += &format!(" {alarms}/{clears}");
            let is_sound = fault == Fault::None;
            let counts = [
                is_sound.then_some(alarms),
                (!is_sound && size >= 5000).then_some(files - alarms),
                (!is_sound).then_some(clears),
            ];
            for ((count, (name, limit)), total) in counts.into_iter().zip(limits).zip(&mut totals) {
                let Some(count) = count else { continue };
                *total = (total.0 + count, total.1 + files);
                if binomial_at_least(count, files, limit) < 0.001 {
                    failures.push(format!("{world:?}, {size} rows: {count} {name}"));
                }
            }
        }
        println!("{line}");
    }
    for ((count, of), (name, limit)) in totals.into_iter().zip(limits) {
        println!("{name}: {count} of {of}");
        assert!(count as f64 <= limit * of as f64, "{name}");
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
