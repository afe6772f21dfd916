//! Three workers and four kinds of connector under a steady load, through seeded faults. SQL is the judge.

mod brokers;
mod fault;
mod rig;
mod soak;
mod wire;

use std::time::Duration;

use self::brokers::Brokers;
use self::fault::Fault;
use self::rig::Rig;

const SHORT_OUTAGE: Duration = Duration::from_secs(2);

/// Each round has every kind of fault once, in an order that the seed decides. Every tenth has the whole `outage`.
fn run(brokers: Brokers, seed: u64, faults: usize, outage: Duration) {
    let (mut rig, mut random) = (Rig::start(brokers, ""), fastrand::Rng::with_seed(seed));
    let mut round = Fault::ALL;
    for number in 0..faults {
        if number % round.len() == 0 {
            random.shuffle(&mut round);
        }
        let fault = round[number % round.len()];
        eprintln!("seed {seed}, fault {} of {faults}: {fault:?}", number + 1);
        let is_long = (number / round.len()).is_multiple_of(10);
        fault.inject(&mut rig, &mut random, if is_long { outage } else { SHORT_OUTAGE });
        rig.wait_until_caught_up();
    }
    assert_eq!(rig.judge(), [""; 0]);
}

fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).ok().filter(|it| !it.is_empty()).map_or(default, |it| it.parse().expect(variable))
}

#[test]
fn one_fault_of_each_kind_changes_no_result() {
    run(Brokers::shared(), 1, Fault::ALL.len(), SHORT_OUTAGE);
}

#[test]
#[ignore = "takes over an hour: make chaos"]
fn many_faults_on_three_brokers_change_no_result() {
    let outage = Duration::from_secs(setting("OUTAGE_SECONDS", 120));
    run(Brokers::three(), setting("SEED", fastrand::u64(..)), setting("FAULTS", 500) as usize, outage);
}

#[test]
fn without_the_fence_the_judge_finds_records_counted_twice() {
    let rig = Rig::start(Brokers::shared(), "commit::no_fence=return");
    // Whether one freeze finds a batch in hand is a matter of chance.
    for worker in (0..rig.workers.len()).cycle().take(30) {
        fault::freeze(&rig, worker, Duration::from_secs(5));
        rig.wait_until_caught_up();
        if rig.site.sql("SELECT count(*) > count(DISTINCT id) FROM plain") == ["t"] {
            break;
        }
    }
    assert!(rig.judge().iter().any(|finding| finding.starts_with("plain: extra")));
}
