//! Reading from a healthy cluster.

use hexline_api::{Event, Value};
use hexline_kafka::KAFKA_SOURCE;
use hexline_synthetic::Compression;
use rdkafka::Offset;
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};

use crate::harness::*;

#[test]
fn every_codec_is_read() {
    let topic = Topic::new(1);
    for (first, compression) in (0..).step_by(1000).zip(Compression::ALL) {
        topic.produce_with(compression, 0, first..first + 1000);
    }
    assert_eq!(Run::new(&topic.input(), &to_end(&topic.0)).finish().values, numbers(0..5000));
}

#[test]
fn a_record_keeps_its_key_time_and_headers_and_empty_is_not_absent() {
    let topic = Topic::new(1);
    let producer: BaseProducer = client().set("linger.ms", "1000").create().unwrap();
    let headers = OwnedHeaders::new()
        .insert(Header { key: "text", value: Some("é") })
        .insert(Header { key: "bytes", value: Some(&[255]) })
        .insert(Header { key: "none", value: None::<&str> });
    producer.send(BaseRecord::<_, ()>::to(&topic.0).key("k").timestamp(1_700_000_000_000).headers(headers)).unwrap();
    producer.send(BaseRecord::<(), _>::to(&topic.0).payload("")).unwrap();
    producer.flush(PATIENCE).unwrap();

    let mut task = to_end(&topic.0);
    task.wants_headers = true;
    let mut run = Run::new(&topic.input(), &task);
    let mut checked = 0;
    while checked < 2 {
        for record in run.until(|_, event| *event == Event::Records).chunk.records() {
            let headers: Vec<_> = record.headers.collect();
            if record.offset == 0 {
                assert_eq!(
                    (record.key, record.value, record.timestamp),
                    (Some(&b"k"[..]), None, Some(1_700_000_000_000))
                );
                let [text, bytes, none] = ["text", "bytes", "none"].map(Value::Text);
                assert_eq!(headers, [text, Value::Untyped("é"), bytes, Value::Bytes(&[255]), none, Value::Null]);
            } else {
                assert_eq!((record.key, record.value, headers), (None, Some(&b""[..]), vec![]));
            }
            checked += 1;
        }
    }
}

#[test]
fn aborted_records_are_left_out_and_the_group_offset_passes_a_trailing_gap() {
    let topic = Topic::new(1);
    topic.transact(0..3, true);
    topic.transact(100..105, false);
    topic.transact(3..5, true);
    topic.transact(200..204, false);
    for task in [to_end(&unique_name()), live(&unique_name())] {
        let mut run = Run::new(&topic.input(), &task);
        let run_to_end = if task.stops_at_end { Run::finish } else { Run::catch_up };
        assert_eq!(run_to_end(&mut run).values, numbers(0..5));
        run.source.committed(&run.stored());
        drop(run);
        // 14 records and 4 markers.
        eventually(|| topic.group_offset(&task.connector) == Offset::Offset(18));
    }
}

#[test]
fn a_run_stops_at_the_end_that_it_found_and_the_next_goes_on_from_there() {
    let topic = Topic::new(2);
    topic.transact(0..10, true);
    let mut first = Run::new(&topic.input(), &to_end(&topic.0));
    topic.produce(0, 10..20);
    topic.produce(1, 20..30);
    assert_eq!(first.finish().values, numbers(0..10));
    let mut second = Run::new(&topic.input(), &to_end(&topic.0)).resuming(&first.positions);
    assert_eq!(second.finish().sorted_values(), numbers(10..30));
}

#[test]
fn tasks_that_stop_at_the_end_split_the_partitions() {
    let topic = Topic::new(3);
    (0..3).for_each(|number| topic.produce(number, i64::from(number)..i64::from(number) + 1));
    let mut values = Vec::new();
    for index in 0..4 {
        let mut task = to_end(&topic.0);
        (task.index, task.count) = (index, 4);
        let mut run = Run::new(&topic.input(), &task);
        values.append(&mut run.finish().values);
        assert!(run.discovered.len() == 3 && run.assigned.len() <= 1);
    }
    values.sort();
    assert_eq!(values, numbers(0..3));
}

#[test]
fn nothing_fetched_before_a_seek_comes_after_it() {
    const COUNT: i64 = 60_000;
    let topic = Topic::new(1);
    topic.produce(0, 0..COUNT);
    for task in [to_end(&unique_name()), live(&unique_name())] {
        let mut run = Run::new(&topic.input(), &task);
        let mut next = 0;
        for turn in 0..12 {
            run.until(|run, _| !run.chunk.is_empty());
            assert_eq!(run.chunk.record(0).offset, next);
            let kept = run.chunk.len() * (turn % 4) / 6;
            next += kept as i64;
            run.source.seek(&[(topic.partition(0), Some(run.source.position_after(kept)))]).unwrap();
        }
        run.values.clear();
        let run_to_end = if task.stops_at_end { Run::finish } else { Run::catch_up };
        assert_eq!(run_to_end(&mut run).values, numbers(next..COUNT));

        run.values.clear();
        run.source.seek(&[(topic.partition(0), None)]).unwrap();
        assert_eq!(run_to_end(&mut run).values, numbers(0..COUNT));
    }
}

#[test]
fn a_partition_is_silent_until_it_is_placed_and_its_task_holds_up_no_other() {
    let topic = Topic::new(2);
    topic.produce(0, 0..1);
    topic.produce(1, 1..2);
    let mut stalled = Run::new(&topic.input(), &live(&topic.0));
    eventually(|| matches!(stalled.source.poll(&mut stalled.chunk, PATIENCE).unwrap(), Event::Assigned(_)));
    stalled.assigned.extend([topic.partition(0), topic.partition(1)]);
    stalled.discovered.extend(stalled.assigned.clone());

    let mut other = Run::new(&topic.input(), &live(&topic.0));
    assert_eq!(other.catch_up().values.len(), 1);

    stalled.until(|_, event| matches!(event, Event::Revoked(_)));
    assert_eq!(stalled.step(), Ok(Event::Quiet));
    stalled.source.seek(&[(topic.partition(0), None), (topic.partition(1), None)]).unwrap();
    stalled.catch_up().values.append(&mut other.values);
    assert_eq!(stalled.sorted_values(), numbers(0..2));
}

#[test]
fn two_tasks_share_partitions_and_one_takes_over_when_the_other_leaves() {
    let topic = Topic::new(4);
    // So long that only leaving the group can explain the takeover.
    let input = configure(&KAFKA_SOURCE, &[("topics", &topic.0), ("consumer.override.session.timeout.ms", "120000")]);
    let (mut first, mut second) = (Run::new(&input, &live(&topic.0)), Run::new(&input, &live(&topic.0)));
    eventually(|| [&mut first, &mut second].map(|run| run.step().map(|_| run.assigned.len()).unwrap()) == [2, 2]);
    assert!(first.assigned.is_disjoint(&second.assigned));

    let produce = |from: i64| (0..4).for_each(|n| topic.produce(n, from + i64::from(n)..from + i64::from(n) + 1));
    produce(0);
    first.receive(2).values.append(&mut second.receive(2).values);
    first.positions.append(&mut second.positions);
    drop(second);
    produce(4);
    assert_eq!(first.receive(8).catch_up().sorted_values(), numbers(0..8));
}

#[test]
fn a_pattern_matches_whole_names_and_finds_new_topics_and_partitions() {
    let name = unique_name();
    let [first, longer] = ["a", "ab"].map(|end| Topic(format!("{name}-{end}")).create(1));
    first.produce(0, 0..1);
    longer.produce(0, 100..101);
    let input = configure(&KAFKA_SOURCE, &[("topics.regex", &format!("{name}-[a-z]|__consumer_offsets"))]);
    let mut run = Run::new(&input, &live(&name));
    run.receive(1);

    let second = Topic(format!("{name}-b")).create(1);
    second.produce(0, 1..2);
    run.receive(2);
    first.grow(2);
    run.until(|run, _| run.assigned.len() == 3);
    first.produce(1, 2..3);
    assert_eq!(run.receive(3).catch_up().values, numbers(0..3));
    assert_eq!(run.discovered, [first.partition(0), first.partition(1), second.partition(0)]);

    drop(second);
    run.until(|run, _| run.discovered.len() == 2 && run.assigned.len() == 2).catch_up();
}
