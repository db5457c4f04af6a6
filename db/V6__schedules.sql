create table schedule (
    project       text    not null references project on delete cascade,
    id            text    not null,
    definition    text    not null,
    -- Whether penstock.yaml declares it.
    from_file     boolean not null,
    paused        boolean not null,
    after_project text,
    -- The first tick that has no run yet.
    next_time     timestamptz,
    -- When to look at it again: at next_time, or later while its ticks are held back.
    due_at        timestamptz,
    -- Where the last successful interval ended.
    covered_until timestamptz,
    primary key (project, id)
);
create index schedule_by_due on schedule (due_at) where due_at is not null;
create index schedule_by_after on schedule (after_project) where after_project is not null;

create table backfill (
    id         bigint generated always as identity primary key,
    project    text        not null references project on delete cascade,
    schedule   text        not null,
    from_time  timestamptz not null,
    to_time    timestamptz not null,
    intervals  int         not null,
    started_by text        not null,
    created_at timestamptz not null default now()
);
create index backfill_by_project on backfill (project, id);

create table webhook (
    project text   not null references project on delete cascade,
    id      text   not null,
    request text   not null,
    -- Kept, and not just its hash, since checking a signature takes the secret itself.
    secret  sealed not null,
    primary key (project, id)
);

-- The tables of Quartz's JDBC job store, with the names and types that it expects.
create table qrtz_job_details (
    sched_name text, job_name text, job_group text, description text, job_class_name text not null,
    is_durable boolean not null, is_nonconcurrent boolean not null, is_update_data boolean not null,
    requests_recovery boolean not null, job_data bytea,
    primary key (sched_name, job_name, job_group)
);
create table qrtz_triggers (
    sched_name text, trigger_name text, trigger_group text, job_name text not null, job_group text not null,
    description text, next_fire_time bigint, prev_fire_time bigint, priority int, trigger_state text not null,
    trigger_type text not null, start_time bigint not null, end_time bigint, calendar_name text, misfire_instr smallint,
    job_data bytea,
    primary key (sched_name, trigger_name, trigger_group),
    foreign key (sched_name, job_name, job_group) references qrtz_job_details
);
create table qrtz_simple_triggers (
    sched_name text, trigger_name text, trigger_group text, repeat_count bigint not null,
    repeat_interval bigint not null, times_triggered bigint not null,
    primary key (sched_name, trigger_name, trigger_group),
    foreign key (sched_name, trigger_name, trigger_group) references qrtz_triggers
);
create table qrtz_cron_triggers (
    sched_name text, trigger_name text, trigger_group text, cron_expression text not null, time_zone_id text,
    primary key (sched_name, trigger_name, trigger_group),
    foreign key (sched_name, trigger_name, trigger_group) references qrtz_triggers
);
create table qrtz_simprop_triggers (
    sched_name text, trigger_name text, trigger_group text, str_prop_1 text, str_prop_2 text, str_prop_3 text,
    int_prop_1 int, int_prop_2 int, long_prop_1 bigint, long_prop_2 bigint, dec_prop_1 numeric(13, 4),
    dec_prop_2 numeric(13, 4), bool_prop_1 boolean, bool_prop_2 boolean,
    primary key (sched_name, trigger_name, trigger_group),
    foreign key (sched_name, trigger_name, trigger_group) references qrtz_triggers
);
create table qrtz_blob_triggers (
    sched_name text, trigger_name text, trigger_group text, blob_data bytea,
    primary key (sched_name, trigger_name, trigger_group),
    foreign key (sched_name, trigger_name, trigger_group) references qrtz_triggers
);
create table qrtz_calendars (
    sched_name text, calendar_name text, calendar bytea not null,
    primary key (sched_name, calendar_name)
);
create table qrtz_paused_trigger_grps (
    sched_name text, trigger_group text,
    primary key (sched_name, trigger_group)
);
create table qrtz_fired_triggers (
    sched_name text, entry_id text, trigger_name text not null, trigger_group text not null, instance_name text not null,
    fired_time bigint not null, sched_time bigint not null, priority int not null, state text not null, job_name text,
    job_group text, is_nonconcurrent boolean, requests_recovery boolean,
    primary key (sched_name, entry_id)
);
create table qrtz_scheduler_state (
    sched_name text, instance_name text, last_checkin_time bigint not null, checkin_interval bigint not null,
    primary key (sched_name, instance_name)
);
create table qrtz_locks (
    sched_name text, lock_name text,
    primary key (sched_name, lock_name)
);

-- Names the cluster, and spares two servers that start together a race to add these rows.
with cluster as (select 'penstock-' || gen_random_uuid() as name)
insert into qrtz_locks select name, unnest(array ['TRIGGER_ACCESS', 'STATE_ACCESS']) from cluster;
