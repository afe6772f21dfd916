use futures_util::future::join_all;
use hexline_api::ErrorKind::{Config, Outage};
use hexline_api::Type;
use hexline_api::Value::{Int, Text, Timestamp};
use hexline_postgres::{Column, Layout, Span, Table, TableName, replace_table};

use crate::harness::*;

const COLUMNS: &str = "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute \
    WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum";

#[tokio::test(flavor = "multi_thread")]
async fn a_new_table_has_its_key_indexes_and_storage() {
    let schema = Schema::new().await;
    let tx = schema.begin().await;
    let mut wanted = layout(&[("a", Some(Type::Int)), ("b", None)]);
    wanted.columns.push(Column { shape: Some("Polygon"), ..Column::new("geom", Type::Geometry) });
    let wanted = Layout { null_keys: true, indexes: vec![vec![1, 0]], fillfactor: Some(50), ..wanted };

    let table = Table::open(&tx, &name("t"), wanted.clone()).await.unwrap();
    assert!(table.was_created() && table.is_empty(&tx).await.unwrap());
    assert_eq!([0, 1, 2].map(|column| table.kind(column)), [Some(&Type::Int), None, Some(&Type::Geometry)]);
    assert!(!Table::open(&tx, &name("t"), wanted).await.unwrap().was_created());

    assert_eq!(show(&tx, COLUMNS).await, r#"(a,bigint) (b,text) (geom,"public.geometry(Polygon,4326)")"#);
    let indexes =
        "SELECT split_part(indexdef, 'USING ', 2) FROM pg_indexes WHERE schemaname = current_schema ORDER BY 1";
    assert_eq!(show(&tx, indexes).await, r#"("btree (a) NULLS NOT DISTINCT") ("btree (b, a)") ("gist (geom)")"#);
    assert_eq!(show(&tx, "SELECT reloptions FROM pg_class WHERE oid = 't'::regclass").await, "({fillfactor=50})");
}

#[tokio::test(flavor = "multi_thread")]
async fn what_may_not_be_changed_is_refused_with_sql_that_does_it() {
    let schema = Schema::new().await;
    let tx = schema.begin().await;
    let strict = Layout { may_create: false, may_evolve: false, ..layout(&[("id", Some(Type::Int)), ("V", None)]) };
    for (setup, faults) in [("", 1), ("DROP TABLE t; CREATE TABLE t (ID int)", 2)] {
        tx.batch(setup).await.unwrap();
        for _ in 0..faults {
            let error = Table::open(&tx, &name("t"), strict.clone()).await.unwrap_err();
            assert_eq!(error.kind(), Config);
            tx.batch(error.to_string().split_once("Run: ").unwrap().1).await.unwrap();
        }
        Table::open(&tx, &name("t"), strict.clone()).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_users_table_gains_what_it_lacks() {
    let schema = Schema::new().await;
    let tx = schema.begin().await;
    tx.batch("CREATE TABLE t (note text DEFAULT 'kept', ID int)").await.unwrap();
    let mut table = Table::open(&tx, &name("t"), layout(&[("ID", Some(Type::Int)), ("v", None)])).await.unwrap();
    table.add_columns(&tx, vec![Column::new("V", Type::Int)]).await.unwrap();
    assert_fails(table.add_columns(&tx, vec![Column::new("xmin", None)]).await, Config, "system column");
    for number in [1, 2] {
        table.upsert(&tx, &[row([Int(1), Text("a"), Int(number)])]).await.unwrap();
    }
    assert_eq!(show(&tx, "TABLE t").await, "(kept,1,a,2)");
}

#[tokio::test(flavor = "multi_thread")]
async fn duplicates_that_prevent_a_key_are_no_records_fault() {
    let schema = Schema::new().await;
    let tx = schema.begin().await;
    tx.batch("CREATE TABLE t (id int); INSERT INTO t VALUES (1), (1)").await.unwrap();
    assert_fails(Table::open(&tx, &name("t"), layout(&[("id", None)])).await, Config, "is duplicated");
}

#[tokio::test(flavor = "multi_thread")]
async fn odd_names_stay_names() {
    let schema = Schema::new().await;
    let tx = schema.begin().await;
    let odd = TableName::new(Some(&format!("{} \"x\"", schema.name)), "a'; --\\ USING b");
    let table = Table::open(&tx, &odd, layout(&[("c1", None), ("stored\" '", None), ("given", None)])).await.unwrap();
    let rows = [row([Text("k"), Text("a"), Text("b")])];
    table.upsert(&tx, &rows).await.unwrap();
    assert_eq!(table.update(&tx, &[1, 2], &rows).await, Ok(1));
    assert_eq!(table.select(&tx, &[0, 1, 2], &rows).await.unwrap(), rows);
    let made = "SELECT oid FROM pg_class WHERE relkind = 'r' AND xmin = pg_current_xact_id()::xid";
    assert_eq!(odd.oid(&tx).await, Ok(Some(tx.query_one(made, &[]).await.unwrap().get(0))));
    odd.empty(&tx).await.unwrap();
    assert_eq!(table.is_empty(&tx).await, Ok(true));
    odd.drop_table(&tx).await.unwrap();
    assert_eq!(odd.oid(&tx).await, Ok(None));
}

#[tokio::test(flavor = "multi_thread")]
async fn of_several_that_open_a_table_together_one_creates_it() {
    let schema = Schema::new().await;
    let open = async |_| {
        let tx = schema.begin().await;
        let table = id_and_value(&tx).await;
        tx.commit().await.unwrap();
        table.was_created()
    };
    assert_eq!(join_all((0..4).map(open)).await.into_iter().filter(|&created| created).count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_column_that_changed_behind_a_table_is_not_misread() {
    let schema = Schema::new().await;
    let tx = schema.begin().await;
    let table = id_and_value(&tx).await;
    tx.commit().await.unwrap();
    schema.commit("ALTER TABLE t ALTER id TYPE double precision").await;
    let rows: Vec<_> = (0..500).map(|id| row([Int(id)])).collect();
    assert_fails(table.insert(&schema.begin().await, &rows).await, Outage, "\"id\" has just been changed");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_can_be_used_from_a_spawned_task() {
    let schema = Schema::new().await;
    let database = schema.database.clone();
    let task = tokio::spawn(async move {
        let (tx, next) = (database.begin().await?, name("next"));
        let rows = [row([Timestamp(1), Int(2)])];
        let mut table = Table::open(&tx, &next, layout(&[("at", Some(Type::Timestamp))])).await?;
        table.add_columns(&tx, vec![Column::new("v", None)]).await?;
        table.fit(&tx, 0, &rows).await?;
        table.insert(&tx, &rows).await?;
        table.delete(&tx, &rows).await?;
        table.upsert(&tx, &rows).await?;
        table.update(&tx, &[1], &rows).await?;
        let until = table.greatest(&tx, 0).await?.unwrap_or_default();
        let spans = [Span { group: row([]), from: 0, to: until }];
        let found = [
            table.select(&tx, &[0, 1], &rows).await?,
            table.select_spans(&tx, &[0, 1], &[], 0, &spans, true).await?,
            table.take_until(&tx, &[0, 1], &[0], until, 9).await?,
        ];
        assert_eq!(found, [&rows; 3]);
        replace_table(&tx, &name("t"), &next, &name("old")).await?;
        tx.commit().await
    });
    assert_eq!(task.await.unwrap(), Ok(()));
}
