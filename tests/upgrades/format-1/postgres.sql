SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.procrastinate_job_event_type AS ENUM (
    'deferred',
    'started',
    'deferred_for_retry',
    'failed',
    'succeeded',
    'cancelled',
    'abort_requested',
    'aborted',
    'scheduled',
    'retried'
);
CREATE TYPE public.procrastinate_job_status AS ENUM (
    'todo',
    'doing',
    'succeeded',
    'failed',
    'cancelled',
    'aborting',
    'aborted'
);
CREATE TYPE public.procrastinate_job_to_defer_v1 AS (
	queue_name character varying,
	task_name character varying,
	priority integer,
	lock text,
	queueing_lock text,
	args jsonb,
	scheduled_at timestamp with time zone
);
CREATE FUNCTION public.procrastinate_cancel_job_v1(job_id bigint, abort boolean, delete_job boolean) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status = 'todo'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        IF abort THEN
            UPDATE procrastinate_jobs
            SET abort_requested = true,
                status = CASE status
                    WHEN 'todo' THEN 'cancelled'::procrastinate_job_status ELSE status
                END
            WHERE id = job_id AND status IN ('todo', 'doing')
            RETURNING id INTO _job_id;
        ELSE
            UPDATE procrastinate_jobs
            SET status = 'cancelled'::procrastinate_job_status
            WHERE id = job_id AND status = 'todo'
            RETURNING id INTO _job_id;
        END IF;
    END IF;
    RETURN _job_id;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_jobs_v1(jobs public.procrastinate_job_to_defer_v1[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    job_ids bigint[];
BEGIN
    WITH inserted_jobs AS (
        INSERT INTO procrastinate_jobs (queue_name, task_name, priority, lock, queueing_lock, args, scheduled_at)
        SELECT (job).queue_name,
               (job).task_name,
               (job).priority,
               (job).lock,
               (job).queueing_lock,
               (job).args,
               (job).scheduled_at
        FROM unnest(jobs) AS job
        RETURNING id
    )
    SELECT array_agg(id) FROM inserted_jobs INTO job_ids;
    RETURN job_ids;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_periodic_job_v2(_queue_name character varying, _lock character varying, _queueing_lock character varying, _task_name character varying, _priority integer, _periodic_id character varying, _defer_timestamp bigint, _args jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
	_job_id bigint;
	_defer_id bigint;
BEGIN
    INSERT
        INTO procrastinate_periodic_defers (task_name, periodic_id, defer_timestamp)
        VALUES (_task_name, _periodic_id, _defer_timestamp)
        ON CONFLICT DO NOTHING
        RETURNING id into _defer_id;
    IF _defer_id IS NULL THEN
        RETURN NULL;
    END IF;
    UPDATE procrastinate_periodic_defers
        SET job_id = (
            SELECT COALESCE((
                SELECT unnest(procrastinate_defer_jobs_v1(
                    ARRAY[
                        ROW(
                            _queue_name,
                            _task_name,
                            _priority,
                            _lock,
                            _queueing_lock,
                            _args,
                            NULL::timestamptz
                        )
                    ]::procrastinate_job_to_defer_v1[]
                ))
            ), NULL)
        )
        WHERE id = _defer_id
        RETURNING job_id INTO _job_id;
    DELETE
        FROM procrastinate_periodic_defers
        USING (
            SELECT id
            FROM procrastinate_periodic_defers
            WHERE procrastinate_periodic_defers.task_name = _task_name
            AND procrastinate_periodic_defers.periodic_id = _periodic_id
            AND procrastinate_periodic_defers.defer_timestamp < _defer_timestamp
            ORDER BY id
            FOR UPDATE
        ) to_delete
        WHERE procrastinate_periodic_defers.id = to_delete.id;
    RETURN _job_id;
END;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.procrastinate_jobs (
    id bigint NOT NULL,
    queue_name character varying(128) NOT NULL,
    task_name character varying(128) NOT NULL,
    lock text,
    args jsonb DEFAULT '{}'::jsonb NOT NULL,
    status public.procrastinate_job_status DEFAULT 'todo'::public.procrastinate_job_status NOT NULL,
    scheduled_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    queueing_lock text,
    priority integer DEFAULT 0 NOT NULL,
    abort_requested boolean DEFAULT false NOT NULL,
    worker_id bigint,
    CONSTRAINT check_not_todo_abort_requested CHECK ((NOT ((status = 'todo'::public.procrastinate_job_status) AND (abort_requested = true))))
);
CREATE FUNCTION public.procrastinate_fetch_job_v2(target_queue_names character varying[], p_worker_id bigint) RETURNS public.procrastinate_jobs
    LANGUAGE plpgsql
    AS $$
DECLARE
	found_jobs procrastinate_jobs;
BEGIN
    WITH candidate AS (
        SELECT jobs.*
            FROM procrastinate_jobs AS jobs
            WHERE
                -- reject the job if its lock has earlier or higher priority jobs
                NOT EXISTS (
                    SELECT 1
                        FROM procrastinate_jobs AS other_jobs
                        WHERE
                            jobs.lock IS NOT NULL
                            AND other_jobs.lock = jobs.lock
                            AND (
                                -- job with same lock is already running
                                other_jobs.status = 'doing'
                                OR
                                -- job with same lock is waiting and has higher priority (or same priority but was queued first)
                                (
                                    other_jobs.status = 'todo'
                                    AND (
                                        other_jobs.priority > jobs.priority
                                        OR (
                                        other_jobs.priority = jobs.priority
                                        AND other_jobs.id < jobs.id
                                        )
                                    )
                                )
                            )
                )
                AND jobs.status = 'todo'
                AND (target_queue_names IS NULL OR jobs.queue_name = ANY( target_queue_names ))
                AND (jobs.scheduled_at IS NULL OR jobs.scheduled_at <= now())
            ORDER BY jobs.priority DESC, jobs.id ASC LIMIT 1
            FOR UPDATE OF jobs SKIP LOCKED
    )
    UPDATE procrastinate_jobs
        SET status = 'doing', worker_id = p_worker_id
        FROM candidate
        WHERE procrastinate_jobs.id = candidate.id
        RETURNING procrastinate_jobs.* INTO found_jobs;
 RETURN found_jobs;
END;
$$;
CREATE FUNCTION public.procrastinate_finish_job_v1(job_id bigint, end_status public.procrastinate_job_status, delete_job boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF end_status NOT IN ('succeeded', 'failed', 'aborted') THEN
        RAISE 'End status should be either "succeeded", "failed" or "aborted" (job id: %)', job_id;
    END IF;
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = end_status,
            abort_requested = false,
            attempts = CASE status
                WHEN 'doing' THEN attempts + 1 ELSE attempts
            END
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" or "todo" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_abort_job_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'abort_job_requested', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_job_inserted_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'job_inserted', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_prune_stalled_workers_v1(seconds_since_heartbeat double precision) RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    DELETE FROM procrastinate_workers
    WHERE last_heartbeat < NOW() - (seconds_since_heartbeat || 'SECOND')::INTERVAL
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_register_worker_v1() RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    INSERT INTO procrastinate_workers DEFAULT VALUES
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v1(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
BEGIN
    SELECT abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status = 'doing'
    FOR UPDATE
    INTO _abort_requested;
    IF _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v2(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
    _current_status procrastinate_job_status;
BEGIN
    SELECT status, abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status IN ('doing', 'failed')
    FOR UPDATE
    INTO _current_status, _abort_requested;
    IF _current_status = 'doing' AND _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status IN ('doing', 'failed')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or has an invalid status to retry (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'abort_requested'::procrastinate_job_event_type);
    RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type, at)
        VALUES (NEW.id, 'scheduled'::procrastinate_job_event_type, NEW.scheduled_at);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'deferred'::procrastinate_job_event_type);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_update_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH t AS (
        SELECT CASE
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND NEW.status = 'doing'::procrastinate_job_status
                THEN 'started'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'deferred_for_retry'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'failed'::procrastinate_job_status
                THEN 'failed'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'succeeded'::procrastinate_job_status
                THEN 'succeeded'::procrastinate_job_event_type
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND (
                    NEW.status = 'cancelled'::procrastinate_job_status
                    OR NEW.status = 'failed'::procrastinate_job_status
                    OR NEW.status = 'succeeded'::procrastinate_job_status
                )
                THEN 'cancelled'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'aborted'::procrastinate_job_status
                THEN 'aborted'::procrastinate_job_event_type
            WHEN OLD.status = 'failed'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'retried'::procrastinate_job_event_type
            ELSE NULL
        END as event_type
    )
    INSERT INTO procrastinate_events(job_id, type)
        SELECT NEW.id, t.event_type
        FROM t
        WHERE t.event_type IS NOT NULL;
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_unlink_periodic_defers_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_periodic_defers
    SET job_id = NULL
    WHERE job_id = OLD.id;
    RETURN OLD;
END;
$$;
CREATE FUNCTION public.procrastinate_unregister_worker_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM procrastinate_workers
    WHERE id = worker_id;
END;
$$;
CREATE FUNCTION public.procrastinate_update_heartbeat_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_workers
    SET last_heartbeat = NOW()
    WHERE id = worker_id;
END;
$$;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.audit (
    seq bigint NOT NULL,
    record text NOT NULL,
    previous text NOT NULL,
    hash text NOT NULL
);
CREATE TABLE public.cards (
    id bigint NOT NULL,
    request_id text NOT NULL,
    role text NOT NULL,
    destination text NOT NULL,
    thread text,
    shown text
);
CREATE SEQUENCE public.cards_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.cards_id_seq OWNED BY public.cards.id;
CREATE TABLE public.charges (
    id bigint NOT NULL,
    request_id text NOT NULL,
    rule text NOT NULL,
    requester text NOT NULL,
    currency text NOT NULL,
    amount text NOT NULL,
    sent_at double precision
);
CREATE SEQUENCE public.charges_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.charges_id_seq OWNED BY public.charges.id;
CREATE TABLE public.checkpoint_blobs (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    channel text NOT NULL,
    version text NOT NULL,
    type text NOT NULL,
    blob bytea
);
CREATE TABLE public.checkpoint_migrations (
    v integer NOT NULL
);
CREATE TABLE public.checkpoint_writes (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    task_id text NOT NULL,
    idx integer NOT NULL,
    channel text NOT NULL,
    type text,
    blob bytea NOT NULL,
    task_path text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.checkpoints (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    parent_checkpoint_id text,
    type text,
    checkpoint jsonb NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL
);
CREATE TABLE public.conversations (
    id text NOT NULL,
    channel text NOT NULL,
    last_message_id text,
    last_event_at double precision NOT NULL
);
CREATE TABLE public.episode_terms (
    term bigint NOT NULL,
    event bigint NOT NULL
);
CREATE TABLE public.episodes (
    event bigint NOT NULL,
    conversation text NOT NULL,
    channel text NOT NULL,
    owner text NOT NULL,
    task text NOT NULL,
    result text NOT NULL,
    created_at double precision NOT NULL
);
CREATE TABLE public.grants (
    id text NOT NULL,
    requester text NOT NULL,
    expires_at double precision NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.head (
    id integer NOT NULL,
    seq bigint NOT NULL,
    hash text NOT NULL,
    paused boolean NOT NULL
);
CREATE TABLE public.inbox (
    id bigint NOT NULL,
    key text,
    conversation text NOT NULL,
    sender text,
    event text,
    state text NOT NULL,
    failures integer NOT NULL,
    stop boolean NOT NULL,
    not_before double precision NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.inbox_id_seq OWNED BY public.inbox.id;
CREATE TABLE public.mailbox (
    seq bigint NOT NULL,
    id text NOT NULL,
    conversation text NOT NULL,
    in_reply_to text,
    body text NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.mailbox_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.mailbox_seq_seq OWNED BY public.mailbox.seq;
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    destination text NOT NULL,
    letter text NOT NULL,
    card_id bigint,
    tries integer NOT NULL,
    shown text,
    not_before double precision NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;
CREATE TABLE public.procrastinate_events (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    type public.procrastinate_job_event_type,
    at timestamp with time zone DEFAULT now()
);
CREATE SEQUENCE public.procrastinate_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_events_id_seq OWNED BY public.procrastinate_events.id;
CREATE SEQUENCE public.procrastinate_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_jobs_id_seq OWNED BY public.procrastinate_jobs.id;
CREATE TABLE public.procrastinate_periodic_defers (
    id bigint NOT NULL,
    task_name character varying(128) NOT NULL,
    defer_timestamp bigint,
    job_id bigint,
    periodic_id character varying(128) DEFAULT ''::character varying NOT NULL
);
CREATE SEQUENCE public.procrastinate_periodic_defers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_periodic_defers_id_seq OWNED BY public.procrastinate_periodic_defers.id;
CREATE TABLE public.procrastinate_workers (
    id bigint NOT NULL,
    last_heartbeat timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.procrastinate_workers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.procrastinate_workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.queue_migrations (
    name text NOT NULL
);
CREATE TABLE public.requests (
    id text NOT NULL,
    key text NOT NULL,
    requester text NOT NULL,
    state text NOT NULL,
    revision integer NOT NULL,
    digest text NOT NULL,
    sent_at double precision,
    due_at double precision,
    created_at double precision NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.scratch (
    key text NOT NULL,
    value text,
    expires_at double precision NOT NULL
);
CREATE TABLE public.store (
    prefix text NOT NULL,
    key text NOT NULL,
    value jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP,
    expires_at timestamp with time zone,
    ttl_minutes integer
);
CREATE TABLE public.store_migrations (
    v integer NOT NULL
);
CREATE TABLE public.transcript (
    event bigint NOT NULL,
    conversation text NOT NULL,
    channel text NOT NULL,
    messages text NOT NULL,
    created_at double precision NOT NULL
);
CREATE TABLE public.vectors (
    key text NOT NULL,
    owner text NOT NULL,
    version text NOT NULL,
    vector bytea NOT NULL
);
ALTER TABLE ONLY public.cards ALTER COLUMN id SET DEFAULT nextval('public.cards_id_seq'::regclass);
ALTER TABLE ONLY public.charges ALTER COLUMN id SET DEFAULT nextval('public.charges_id_seq'::regclass);
ALTER TABLE ONLY public.inbox ALTER COLUMN id SET DEFAULT nextval('public.inbox_id_seq'::regclass);
ALTER TABLE ONLY public.mailbox ALTER COLUMN seq SET DEFAULT nextval('public.mailbox_seq_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_events ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_events_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_jobs ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_jobs_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_periodic_defers ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_periodic_defers_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0003');
INSERT INTO public.audit VALUES (1, '{"seq":1,"at":"2026-12-25T13:43:04.242+00:00","event":"asked","actor":"slack:U0ASKER","request":"req_t91x9qa7abs6","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","rule":"petty cash","channel":"slack:C0GENERAL","message":"1798206184.214073","args":{"payee":"Bakery","amount":40}}', '0000000000000000000000000000000000000000000000000000000000000000', 'b61f2fcacb647118378dac65248530abe296266c7e9fae64b4d03cd5800750e4');
INSERT INTO public.audit VALUES (2, '{"seq":2,"at":"2026-12-25T13:43:04.258+00:00","event":"sent","actor":null,"request":"req_t91x9qa7abs6","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","signers":[],"digest":"43f96717a9c99d1972d8d3eea3572b78"}', 'b61f2fcacb647118378dac65248530abe296266c7e9fae64b4d03cd5800750e4', 'b10545e4c5ce79b069a836263b1c40c03a52b3c2db649735e72d26b958fda305');
INSERT INTO public.audit VALUES (3, '{"seq":3,"at":"2026-12-25T13:43:04.269+00:00","event":"ran","actor":null,"request":"req_t91x9qa7abs6","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","text":"Paid 40 to Bakery."}', 'b10545e4c5ce79b069a836263b1c40c03a52b3c2db649735e72d26b958fda305', '476f66eef5a58c0e2e854abb709d52a7e1a32155e2082012febdb708bf25da0b');
INSERT INTO public.audit VALUES (4, '{"seq":4,"at":"2026-12-25T13:43:04.335+00:00","event":"asked","actor":"slack:U0ASKER","request":"req_24y3tk85q50n","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","rule":"default","channel":"slack:C0GENERAL","message":"1798206184.311029","args":{"hotel":"Ritz","nights":1}}', '476f66eef5a58c0e2e854abb709d52a7e1a32155e2082012febdb708bf25da0b', 'd381afc27542874867ed23e1734948437eb6af2cce5e90cf0d13e6f64fd27c96');
INSERT INTO public.audit VALUES (5, '{"seq":5,"at":"2026-12-25T13:43:04.376+00:00","event":"granted","actor":"slack:U0APPROVER","request":"req_24y3tk85q50n","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","grant":"grant_eq0jn18nbqpp","fixed":{"hotel":"Ritz","nights":1},"free":[],"seconds":900}', 'd381afc27542874867ed23e1734948437eb6af2cce5e90cf0d13e6f64fd27c96', '84070570bf81f3f42445532aa86dd00e5bc822b9f3e870e533b83895774e416c');
INSERT INTO public.audit VALUES (6, '{"seq":6,"at":"2026-12-25T13:43:04.376+00:00","event":"voted","actor":"slack:U0APPROVER","request":"req_24y3tk85q50n","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","digest":"67e6436f7008fc72818bf0fbb50a3610"}', '84070570bf81f3f42445532aa86dd00e5bc822b9f3e870e533b83895774e416c', '12d71dce276d8178cfae27511cb4e09b2d89a4fab5ea24e7d9c3408689d00373');
INSERT INTO public.audit VALUES (7, '{"seq":7,"at":"2026-12-25T13:43:04.376+00:00","event":"approved","actor":null,"request":"req_24y3tk85q50n","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","signers":["slack:U0APPROVER"]}', '12d71dce276d8178cfae27511cb4e09b2d89a4fab5ea24e7d9c3408689d00373', '13205e356163a230ceaf1103324fe3ea764b67a7b1cdad69ac6c011639478ebe');
INSERT INTO public.audit VALUES (8, '{"seq":8,"at":"2026-12-25T13:43:04.388+00:00","event":"sent","actor":null,"request":"req_24y3tk85q50n","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","signers":["slack:U0APPROVER"],"digest":"67e6436f7008fc72818bf0fbb50a3610"}', '13205e356163a230ceaf1103324fe3ea764b67a7b1cdad69ac6c011639478ebe', 'd30acce8f3fcc255bb589dd4c612e681262fb2bdbff017667c8a24cc9c2b1dbc');
INSERT INTO public.audit VALUES (9, '{"seq":9,"at":"2026-12-25T13:43:04.401+00:00","event":"ran","actor":null,"request":"req_24y3tk85q50n","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","text":"Booked Ritz for 1 nights."}', 'd30acce8f3fcc255bb589dd4c612e681262fb2bdbff017667c8a24cc9c2b1dbc', '0e325daac8f675ff2f30584896af23f9ba789f567baa345a5d8550b44373b10a');
INSERT INTO public.audit VALUES (10, '{"seq":10,"at":"2026-12-25T13:43:04.619+00:00","event":"asked","actor":"slack:U0ASKER","request":"req_s69ck3z4nd4d","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","rule":"large","channel":"slack:C0GENERAL","message":"1798206184.590287","args":{"payee":"Acme 北京","amount":5000}}', '0e325daac8f675ff2f30584896af23f9ba789f567baa345a5d8550b44373b10a', '7c0de2ddb605e0e371b245672a1955ea3832023446dc895e9767fc3c39ac0e6d');
INSERT INTO public.audit VALUES (11, '{"seq":11,"at":"2026-12-25T13:43:04.637+00:00","event":"preview_sent","actor":null,"request":"req_s69ck3z4nd4d","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","lookup":"bank.get_invoice","args":{"id":"Acme 北京"}}', '7c0de2ddb605e0e371b245672a1955ea3832023446dc895e9767fc3c39ac0e6d', '416c3aa6ee14ed68dcfacbd60777228f3d4a20d19a20c31f5553b72099194a81');
INSERT INTO public.audit VALUES (12, '{"seq":12,"at":"2026-12-25T13:43:04.647+00:00","event":"previewed","actor":null,"request":"req_s69ck3z4nd4d","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","text":"Invoice Acme 北京: Acme Ltd.","failed":false}', '416c3aa6ee14ed68dcfacbd60777228f3d4a20d19a20c31f5553b72099194a81', '97fb9d8fc044ac6e15fad496f830a7d086f4cf5ad47ee5293ff5d4927d2a1681');
INSERT INTO public.audit VALUES (13, '{"seq":13,"at":"2026-12-25T13:43:04.673+00:00","event":"edited","actor":"slack:U0ASKER","request":"req_s69ck3z4nd4d","revision":2,"tool":"bank.send_payment","requester":"slack:U0ASKER","rule":"large","args":{"payee":"Acme 北京","amount":4999.5}}', '97fb9d8fc044ac6e15fad496f830a7d086f4cf5ad47ee5293ff5d4927d2a1681', '555c9811dbfa36ef4bcc39ee93e6c6f5a1813d6793733452a846fa9e559d26bb');
INSERT INTO public.audit VALUES (14, '{"seq":14,"at":"2026-12-25T13:43:04.684+00:00","event":"preview_sent","actor":null,"request":"req_s69ck3z4nd4d","revision":2,"tool":"bank.send_payment","requester":"slack:U0ASKER","lookup":"bank.get_invoice","args":{"id":"Acme 北京"}}', '555c9811dbfa36ef4bcc39ee93e6c6f5a1813d6793733452a846fa9e559d26bb', '673dbffd83012d0a813de57a2d2dc928cd1d6dcc54aca874b9c77ba172b990a7');
INSERT INTO public.audit VALUES (15, '{"seq":15,"at":"2026-12-25T13:43:04.693+00:00","event":"previewed","actor":null,"request":"req_s69ck3z4nd4d","revision":2,"tool":"bank.send_payment","requester":"slack:U0ASKER","text":"Invoice Acme 北京: Acme Ltd.","failed":false}', '673dbffd83012d0a813de57a2d2dc928cd1d6dcc54aca874b9c77ba172b990a7', '9b9610a9dc145aa7043688ed7c8543791e7e89d04d4bf530adebfc161ef2fbd2');
INSERT INTO public.audit VALUES (16, '{"seq":16,"at":"2026-12-25T13:43:04.712+00:00","event":"voted","actor":"slack:U0APPROVER","request":"req_s69ck3z4nd4d","revision":2,"tool":"bank.send_payment","requester":"slack:U0ASKER","digest":"114679851e204a5ee0bb70927018a801"}', '9b9610a9dc145aa7043688ed7c8543791e7e89d04d4bf530adebfc161ef2fbd2', '887dd655de31a3bf355ef407878b0a4e349b477327c7fe9d6e9d3cc12ad47570');
INSERT INTO public.cards VALUES (1, 'req_24y3tk85q50n', 'main', 'slack:C0GENERAL', NULL, '{"channel":"slack:C0GENERAL","revision":1,"messages":[["1798206184.360794","f09d5882f850"]]}');
INSERT INTO public.cards VALUES (2, 'req_s69ck3z4nd4d', 'main', 'slack:C0GENERAL', NULL, '{"channel":"slack:C0GENERAL","revision":2,"messages":[["1798206184.652833","9fb9d9f9d60e"]]}');
INSERT INTO public.charges VALUES (1, 'req_t91x9qa7abs6', 'petty cash', 'slack:U0ASKER', '', '40', 1798206184.269558);
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0GENERAL', '', 'turn', '00000000000000000000000000000026.0.8703712099760542', 'msgpack', '\x8ca475736572ad736c61636b3a553041534b4552a46e616d65a541736b6572a47461736bb3506c656173652073656e645f7061796d656e74a86d657373616765739482a4726f6c65a475736572a7636f6e74656e74ba41736b65723a20506c656173652073656e645f7061796d656e7483a4726f6c65a9617373697374616e74a7636f6e74656e74c0aa746f6f6c5f63616c6c739183a26964ab63616c6c5f303030303033a474797065a866756e6374696f6ea866756e6374696f6e82a46e616d65ac73656e645f7061796d656e74a9617267756d656e7473d9257b227061796565223a2241636d6520e58c97e4baac222c22616d6f756e74223a353030307d83a4726f6c65a4746f6f6cac746f6f6c5f63616c6c5f6964ab63616c6c5f303030303033a7636f6e74656e74d93e57616974696e6720666f7220617070726f76616c2c206e6f74206578656375746564202872657175657374207265715f733639636b337a346e643464292e82a4726f6c65a9617373697374616e74a7636f6e74656e74b92857616974696e6720666f722061206465636973696f6e2e29a47374657001a870726f626c656d7380a564656564739185a4746f6f6cac73656e645f7061796d656e74a57374617465a777616974696e67a47374657001a6646967657374d9203830326130623564353566643165343830363132303462663865343434393561a772657175657374b07265715f733639636b337a346e643464a76465636964656480ab70726f6d707465645f627980a56e6f74657390a6616e73776572a0ab69735f616e737765726564c2');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0GENERAL', '', 'history', '00000000000000000000000000000024.0.7059818750640782', 'msgpack', '\x9782a56576656e7402a86d657373616765739482a4726f6c65a475736572a7636f6e74656e74b541736b65723a20506179207468652062616b65727983a4726f6c65a9617373697374616e74a7636f6e74656e74c0aa746f6f6c5f63616c6c739183a26964ab63616c6c5f303030303031a474797065a866756e6374696f6ea866756e6374696f6e82a46e616d65ac73656e645f7061796d656e74a9617267756d656e7473be7b227061796565223a2242616b657279222c22616d6f756e74223a34307d83a4726f6c65a4746f6f6cac746f6f6c5f63616c6c5f6964ab63616c6c5f303030303031a7636f6e74656e74b25061696420343020746f2042616b6572792e82a4726f6c65a9617373697374616e74a7636f6e74656e74b94e6f7465643a205061696420343020746f2042616b6572792e82a56576656e7403a86d657373616765739482a4726f6c65a475736572a7636f6e74656e74b841736b65723a20506c6561736520626f6f6b5f686f74656c83a4726f6c65a9617373697374616e74a7636f6e74656e74c0aa746f6f6c5f63616c6c739183a26964ab63616c6c5f303030303032a474797065a866756e6374696f6ea866756e6374696f6e82a46e616d65aa626f6f6b5f686f74656ca9617267756d656e7473bb7b22686f74656c223a225269747a222c226e6967687473223a317d83a4726f6c65a4746f6f6cac746f6f6c5f63616c6c5f6964ab63616c6c5f303030303032a7636f6e74656e74d93e57616974696e6720666f7220617070726f76616c2c206e6f74206578656375746564202872657175657374207265715f32347933746b38357135306e292e82a4726f6c65a9617373697374616e74a7636f6e74656e74b92857616974696e6720666f722061206465636973696f6e2e2982a56576656e7404a86d657373616765739482a4726f6c65a475736572a7636f6e74656e74d9b55b436f756e7465727369676e5d204e657773206f662072657175657374207265715f32347933746b38357135306e2c206d61646520666f722041736b65722e0a54686579206861642061736b65643a2022506c6561736520626f6f6b5f686f74656c220a417070726f76656420627920417070726f7665722e0a5468652066696e616c2063616c6c20616e6420697473206f7574636f6d6520666f6c6c6f772e204361727279206f6e2066726f6d2074686572652e83a4726f6c65a9617373697374616e74a7636f6e74656e74c0aa746f6f6c5f63616c6c739183a26964a953336a33624c353953a474797065a866756e6374696f6ea866756e6374696f6e82a46e616d65aa626f6f6b5f686f74656ca9617267756d656e7473bb7b22686f74656c223a225269747a222c226e6967687473223a317d83a4726f6c65a4746f6f6cac746f6f6c5f63616c6c5f6964a953336a33624c353953a7636f6e74656e74b9426f6f6b6564205269747a20666f722031206e69676874732e82a4726f6c65a9617373697374616e74a7636f6e74656e74d9204e6f7465643a20426f6f6b6564205269747a20666f722031206e69676874732e82a56576656e7405a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74aa41736b65723a206f6e6582a4726f6c65a9617373697374616e74a7636f6e74656e74b14e6f7465643a2041736b65723a206f6e6582a56576656e7406a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74aa41736b65723a2074776f82a4726f6c65a9617373697374616e74a7636f6e74656e74b14e6f7465643a2041736b65723a2074776f82a56576656e7407a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74ac41736b65723a20746872656582a4726f6c65a9617373697374616e74a7636f6e74656e74b34e6f7465643a2041736b65723a20746872656582a56576656e7408a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74ab41736b65723a20666f757282a4726f6c65a9617373697374616e74a7636f6e74656e74b24e6f7465643a2041736b65723a20666f7572');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0GENERAL', '', 'summary', '00000000000000000000000000000024.0.7059818750640782', 'msgpack', '\x82a474657874d92c4561726c6965722c20746865207465616d2074616c6b65642061626f7574206120666577207468696e67732ea77468726f75676808');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0PRIVATE', '', 'history', '00000000000000000000000000000003.0.44112498150715185', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0PRIVATE', '', 'summary', '00000000000000000000000000000003.0.44112498150715185', 'msgpack', '\x82a474657874a0a77468726f75676800');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0PRIVATE', '', 'turn', '00000000000000000000000000000004.0.4336152304731874', 'msgpack', '\x8ca475736572ad736c61636b3a553041534b4552a46e616d65a541736b6572a47461736ba6756e73656e74a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74ad41736b65723a20756e73656e7482a4726f6c65a9617373697374616e74a7636f6e74656e74b44e6f7465643a2041736b65723a20756e73656e74a47374657001a870726f626c656d7380a5646565647390a76465636964656480ab70726f6d707465645f627980a56e6f74657390a6616e73776572b44e6f7465643a2041736b65723a20756e73656e74ab69735f616e737765726564c3');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0PRIVATE', '', 'turn', '00000000000000000000000000000005.0.5351099451798078', 'msgpack', '\x8ca475736572b1736c61636b3a5530434f4c4c4541475545a46e616d65a9436f6c6c6561677565a47461736baa756e66696e6973686564a86d657373616765739182a4726f6c65a475736572a7636f6e74656e74b5436f6c6c65616775653a20756e66696e6973686564a47374657000a870726f626c656d7380a5646565647390a76465636964656480ab70726f6d707465645f627980a56e6f74657390a6616e73776572a0ab69735f616e737765726564c2');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0PRIVATE', '', 'history', '00000000000000000000000000000005.0.5351099451798078', 'msgpack', '\x9182a56576656e740ba86d657373616765739282a4726f6c65a475736572a7636f6e74656e74ad41736b65723a20756e73656e7482a4726f6c65a9617373697374616e74a7636f6e74656e74b44e6f7465643a2041736b65723a20756e73656e74');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0PRIVATE', '', 'summary', '00000000000000000000000000000005.0.5351099451798078', 'msgpack', '\x82a474657874a0a77468726f75676800');
INSERT INTO public.checkpoint_migrations VALUES (0);
INSERT INTO public.checkpoint_migrations VALUES (1);
INSERT INTO public.checkpoint_migrations VALUES (2);
INSERT INTO public.checkpoint_migrations VALUES (3);
INSERT INTO public.checkpoint_migrations VALUES (4);
INSERT INTO public.checkpoint_migrations VALUES (5);
INSERT INTO public.checkpoint_migrations VALUES (6);
INSERT INTO public.checkpoint_migrations VALUES (7);
INSERT INTO public.checkpoint_migrations VALUES (8);
INSERT INTO public.checkpoint_migrations VALUES (9);
INSERT INTO public.checkpoint_writes VALUES ('slack:T1:C0GENERAL', '', '1f200691-c2df-623a-8018-d1646d43996d', 'bc3722bc-84bb-acf4-17f6-58b39a46b3a5', -3, '__interrupt__', 'msgpack', '\x91c7590293af6c616e6767726170682e7479706573a9496e7465727275707483a576616c7565c0a26964d9206633613963643338666636653235393336396631326238393136653638623638af726573706f6e73655f736368656d61c0', '~__pregel_pull, wait');
INSERT INTO public.checkpoint_writes VALUES ('slack:T1:C0PRIVATE', '', '1f200691-c526-6962-8002-e73d7314e4fc', '62775e32-bacc-4f30-58df-442f0592d1ec', -3, '__interrupt__', 'msgpack', '\x91c7590293af6c616e6767726170682e7479706573a9496e7465727275707483a576616c7565c0a26964d9206661303366623065333966623864353630363034343965373764373331613132af726573706f6e73655f736368656d61c0', '~__pregel_pull, wait');
INSERT INTO public.checkpoints VALUES ('slack:T1:C0GENERAL', '', '1f200691-c2df-623a-8018-d1646d43996d', '1f200691-c2bf-6148-8017-37045b23e102', NULL, '{"v": 4, "id": "1f200691-c2df-623a-8018-d1646d43996d", "ts": "2026-12-25T13:43:04.624576+00:00", "versions_seen": {"act": {"branch:to:act": "00000000000000000000000000000007.0.7365584615455455"}, "gate": {"branch:to:gate": "00000000000000000000000000000025.0.4409932446999614"}, "wait": {"branch:to:wait": "00000000000000000000000000000023.0.12612425965773366"}, "think": {"branch:to:think": "00000000000000000000000000000024.0.7059818750640782"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.08954399872438534"}, "__interrupt__": {"turn": "00000000000000000000000000000023.0.12612425965773366", "event": "00000000000000000000000000000023.0.12612425965773366", "history": "00000000000000000000000000000023.0.12612425965773366", "summary": "00000000000000000000000000000023.0.12612425965773366", "__start__": "00000000000000000000000000000002.0.45796251443396874", "branch:to:act": "00000000000000000000000000000008.0.24610751757810634", "branch:to:gate": "00000000000000000000000000000012.0.17679627158469413", "branch:to:wait": "00000000000000000000000000000023.0.12612425965773366", "branch:to:think": "00000000000000000000000000000022.0.2416918378302001"}}, "channel_values": {"event": 10, "branch:to:wait": null}, "channel_versions": {"turn": "00000000000000000000000000000026.0.8703712099760542", "event": "00000000000000000000000000000024.0.7059818750640782", "history": "00000000000000000000000000000024.0.7059818750640782", "summary": "00000000000000000000000000000024.0.7059818750640782", "__start__": "00000000000000000000000000000002.0.45796251443396874", "branch:to:act": "00000000000000000000000000000008.0.24610751757810634", "branch:to:gate": "00000000000000000000000000000026.0.8703712099760542", "branch:to:wait": "00000000000000000000000000000026.0.8703712099760542", "branch:to:think": "00000000000000000000000000000025.0.4409932446999614"}, "updated_channels": ["branch:to:wait", "turn"]}', '{"step": 24, "source": "loop", "parents": {}}');
INSERT INTO public.checkpoints VALUES ('slack:T1:C0PRIVATE', '', '1f200691-c526-6962-8002-e73d7314e4fc', '1f200691-c50a-6682-8001-befd297aef08', NULL, '{"v": 4, "id": "1f200691-c526-6962-8002-e73d7314e4fc", "ts": "2026-12-25T13:43:04.863554+00:00", "versions_seen": {"wait": {"branch:to:wait": "00000000000000000000000000000002.0.5850904374967792"}, "think": {"branch:to:think": "00000000000000000000000000000003.0.44112498150715185"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6834799721209446"}, "__interrupt__": {"turn": "00000000000000000000000000000002.0.5850904374967792", "event": "00000000000000000000000000000002.0.5850904374967792", "history": "00000000000000000000000000000002.0.5850904374967792", "summary": "00000000000000000000000000000002.0.5850904374967792", "__start__": "00000000000000000000000000000002.0.5850904374967792", "branch:to:wait": "00000000000000000000000000000002.0.5850904374967792"}}, "channel_values": {"event": 11, "branch:to:wait": null}, "channel_versions": {"turn": "00000000000000000000000000000004.0.4336152304731874", "event": "00000000000000000000000000000003.0.44112498150715185", "history": "00000000000000000000000000000003.0.44112498150715185", "summary": "00000000000000000000000000000003.0.44112498150715185", "__start__": "00000000000000000000000000000002.0.5850904374967792", "branch:to:wait": "00000000000000000000000000000004.0.4336152304731874", "branch:to:think": "00000000000000000000000000000004.0.4336152304731874"}, "updated_channels": ["branch:to:wait", "turn"]}', '{"step": 2, "source": "loop", "parents": {}}');
INSERT INTO public.checkpoints VALUES ('slack:T1:C0PRIVATE', '', '1f200691-c574-62da-8003-d175b19a4afb', '1f200691-c526-6962-8002-e73d7314e4fc', NULL, '{"v": 4, "id": "1f200691-c574-62da-8003-d175b19a4afb", "ts": "2026-12-25T13:43:04.895335+00:00", "versions_seen": {"wait": {"branch:to:wait": "00000000000000000000000000000004.0.4336152304731874"}, "think": {"branch:to:think": "00000000000000000000000000000003.0.44112498150715185"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6834799721209446"}, "__interrupt__": {"turn": "00000000000000000000000000000004.0.4336152304731874", "event": "00000000000000000000000000000003.0.44112498150715185", "history": "00000000000000000000000000000003.0.44112498150715185", "summary": "00000000000000000000000000000003.0.44112498150715185", "__start__": "00000000000000000000000000000002.0.5850904374967792", "branch:to:wait": "00000000000000000000000000000004.0.4336152304731874", "branch:to:think": "00000000000000000000000000000004.0.4336152304731874"}}, "channel_values": {"event": 12, "branch:to:think": null}, "channel_versions": {"turn": "00000000000000000000000000000005.0.5351099451798078", "event": "00000000000000000000000000000005.0.5351099451798078", "history": "00000000000000000000000000000005.0.5351099451798078", "summary": "00000000000000000000000000000005.0.5351099451798078", "__start__": "00000000000000000000000000000002.0.5850904374967792", "branch:to:wait": "00000000000000000000000000000005.0.5351099451798078", "branch:to:think": "00000000000000000000000000000005.0.5351099451798078"}, "updated_channels": ["branch:to:think", "event", "history", "summary", "turn"]}', '{"step": 3, "source": "loop", "parents": {}}');
INSERT INTO public.conversations VALUES ('slack:T1:C0GENERAL', 'slack:C0GENERAL', '1798206184.590287', 1798206184.5915735);
INSERT INTO public.conversations VALUES ('slack:T1:C0PRIVATE', 'slack:C0PRIVATE', '1798206184.876381', 1798206184.8788254);
INSERT INTO public.episode_terms VALUES (103527743149694, 1);
INSERT INTO public.episode_terms VALUES (146574115546278, 1);
INSERT INTO public.episode_terms VALUES (5917525765995, 1);
INSERT INTO public.episode_terms VALUES (241832405874723, 1);
INSERT INTO public.episode_terms VALUES (10009892061923, 1);
INSERT INTO public.episode_terms VALUES (38023531250890, 2);
INSERT INTO public.episode_terms VALUES (103527743149694, 2);
INSERT INTO public.episode_terms VALUES (162754351475455, 2);
INSERT INTO public.episode_terms VALUES (78458030352306, 2);
INSERT INTO public.episode_terms VALUES (18780742857414, 2);
INSERT INTO public.episode_terms VALUES (187410203082068, 4);
INSERT INTO public.episode_terms VALUES (103527743149694, 4);
INSERT INTO public.episode_terms VALUES (34485480396858, 4);
INSERT INTO public.episode_terms VALUES (263042894346782, 4);
INSERT INTO public.episode_terms VALUES (273125418175632, 4);
INSERT INTO public.episode_terms VALUES (50307100021532, 4);
INSERT INTO public.episode_terms VALUES (5917525765995, 5);
INSERT INTO public.episode_terms VALUES (103527743149694, 5);
INSERT INTO public.episode_terms VALUES (220774281310099, 5);
INSERT INTO public.episode_terms VALUES (5917525765995, 6);
INSERT INTO public.episode_terms VALUES (103527743149694, 6);
INSERT INTO public.episode_terms VALUES (46948585732043, 6);
INSERT INTO public.episode_terms VALUES (5917525765995, 7);
INSERT INTO public.episode_terms VALUES (103527743149694, 7);
INSERT INTO public.episode_terms VALUES (101540987573779, 7);
INSERT INTO public.episode_terms VALUES (5917525765995, 8);
INSERT INTO public.episode_terms VALUES (103527743149694, 8);
INSERT INTO public.episode_terms VALUES (48413535861445, 8);
INSERT INTO public.episode_terms VALUES (80411485677084, 11);
INSERT INTO public.episode_terms VALUES (72686074302203, 11);
INSERT INTO public.episode_terms VALUES (203059223486526, 11);
INSERT INTO public.episodes VALUES (1, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'The door code is 4711', 'Noted: Asker: The door code is 4711', 1798206184.1935954);
INSERT INTO public.episodes VALUES (2, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'Pay the bakery', 'Noted: Paid 40 to Bakery.', 1798206184.290847);
INSERT INTO public.episodes VALUES (4, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'Please book_hotel', 'Noted: Booked Ritz for 1 nights.', 1798206184.4283338);
INSERT INTO public.episodes VALUES (5, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'one', 'Noted: Asker: one', 1798206184.4747448);
INSERT INTO public.episodes VALUES (6, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'two', 'Noted: Asker: two', 1798206184.4967294);
INSERT INTO public.episodes VALUES (7, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'three', 'Noted: Asker: three', 1798206184.5218432);
INSERT INTO public.episodes VALUES (8, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'four', 'Noted: Asker: four', 1798206184.5476153);
INSERT INTO public.episodes VALUES (11, 'slack:T1:C0PRIVATE', 'slack:C0PRIVATE', 'slack:U0ASKER', 'unsent', 'Noted: Asker: unsent', 1798206184.8689716);
INSERT INTO public.grants VALUES ('grant_eq0jn18nbqpp', 'slack:U0ASKER', 1798207084.3768842, '{"id":"grant_eq0jn18nbqpp","tool":"bank.book_hotel","rule":"default","requester":{"user":"slack:U0ASKER","name":"Asker","groups":[],"is_outsider":false,"present_in":null},"given":{"by":{"user":"slack:U0APPROVER","name":"Approver","groups":[],"is_outsider":false,"present_in":null},"at":1798206184.3768842},"fixed":{"hotel":"Ritz","nights":1},"free":[],"expires_at":1798207084.3768842}');
INSERT INTO public.head VALUES (1, 16, '887dd655de31a3bf355ef407878b0a4e349b477327c7fe9d6e9d3cc12ad47570', false);
INSERT INTO public.inbox VALUES (1, 'slack:C0GENERAL/1798206184.141861', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.1428168);
INSERT INTO public.inbox VALUES (2, 'slack:C0GENERAL/1798206184.214073', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.215456);
INSERT INTO public.inbox VALUES (3, 'slack:C0GENERAL/1798206184.311029', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.3120337);
INSERT INTO public.inbox VALUES (4, NULL, 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.3768842);
INSERT INTO public.inbox VALUES (5, 'slack:C0GENERAL/1798206184.447757', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.4487484);
INSERT INTO public.inbox VALUES (6, 'slack:C0GENERAL/1798206184.450977', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.453921);
INSERT INTO public.inbox VALUES (7, 'slack:C0GENERAL/1798206184.459002', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.4603894);
INSERT INTO public.inbox VALUES (8, 'slack:C0GENERAL/1798206184.462181', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.4634702);
INSERT INTO public.inbox VALUES (9, NULL, 'slack:T1:C0GENERAL', NULL, NULL, 'done', 0, false, 0, 1798206184.5554237);
INSERT INTO public.inbox VALUES (10, 'slack:C0GENERAL/1798206184.590287', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.5915735);
INSERT INTO public.inbox VALUES (11, 'slack:C0PRIVATE/1798206184.827476', 'slack:T1:C0PRIVATE', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798206184.8288383);
INSERT INTO public.inbox VALUES (12, 'slack:C0PRIVATE/1798206184.876381', 'slack:T1:C0PRIVATE', 'slack:U0COLLEAGUE', '{"kind":"message","message":{"user":"slack:U0COLLEAGUE","origin":{"conversation":"slack:T1:C0PRIVATE","place":{"channel":"slack:C0PRIVATE","thread":null},"is_dm":false,"message_id":"1798206184.876381","link":"http://127.0.0.1:34751/archives/C0PRIVATE/p1798206184876381","parent":null},"text":"unfinished","attachments":[],"quoted":null}}', 'open', 0, false, 0, 1798206184.8788254);
INSERT INTO public.outbox VALUES (14, 'slack:C0PRIVATE', '{"kind":"text","content":{"markdown":"Noted: Asker: unsent"},"thread":null,"draft":null,"reader":"slack:U0ASKER"}', NULL, 3, '{"channel":"slack:C0PRIVATE","revision":0,"messages":[]}', 1798206185.0855625, 1798206184.8689716);
INSERT INTO public.procrastinate_events VALUES (47, 24, 'deferred', '2026-12-25 13:43:04.946801+00');
INSERT INTO public.procrastinate_jobs VALUES (24, 'conversation', 'advance', 'conversation slack:T1:C0PRIVATE', '{}', 'todo', NULL, 0, 'conversation slack:T1:C0PRIVATE', 0, false, NULL);
INSERT INTO public.queue_migrations VALUES ('00.00.00_01_initial.sql');
INSERT INTO public.queue_migrations VALUES ('00.05.00_01_drop_started_at_column.sql');
INSERT INTO public.queue_migrations VALUES ('00.05.00_02_drop_started_at_column.sql');
INSERT INTO public.queue_migrations VALUES ('00.05.00_03_drop_procrastinate_version_table.sql');
INSERT INTO public.queue_migrations VALUES ('00.06.00_01_fix_procrastinate_fetch_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.07.01_01_fix_trigger_status_events_insert.sql');
INSERT INTO public.queue_migrations VALUES ('00.08.01_01_add_queueing_lock_column.sql');
INSERT INTO public.queue_migrations VALUES ('00.10.00_01_close_fetch_job_race_condition.sql');
INSERT INTO public.queue_migrations VALUES ('00.10.00_02_add_defer_job_function.sql');
INSERT INTO public.queue_migrations VALUES ('00.11.00_03_add_procrastinate_periodic_defers.sql');
INSERT INTO public.queue_migrations VALUES ('00.12.00_01_add_foreign_key_index.sql');
INSERT INTO public.queue_migrations VALUES ('00.14.00_01_add_locks_to_periodic_defer.sql');
INSERT INTO public.queue_migrations VALUES ('00.15.02_01_fix_procrastinate_defer_periodic_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.16.00_01_add_finish_job_and_retry_job_functions.sql');
INSERT INTO public.queue_migrations VALUES ('00.17.00_01_add_trigger_on_job_deletion.sql');
INSERT INTO public.queue_migrations VALUES ('00.17.00_02_delete_finished_jobs.sql');
INSERT INTO public.queue_migrations VALUES ('00.17.00_03_add_checks_to_finish_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.17.00_04_add_checks_to_retry_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.18.01_01_fix_finish_job_compat_issue.sql');
INSERT INTO public.queue_migrations VALUES ('00.19.00_01_add_index_on_procrastinate_jobs.sql');
INSERT INTO public.queue_migrations VALUES ('00.22.00_01_add_kwargs_to_defer_periodic_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.23.00_01_null_locks_excluded.sql');
INSERT INTO public.queue_migrations VALUES ('01.00.00_01_remove_old_finish_job_function.sql');
INSERT INTO public.queue_migrations VALUES ('01.01.01_01_job_id_bigint.sql');
INSERT INTO public.queue_migrations VALUES ('02.00.03_01_add_job_priority.sql');
INSERT INTO public.queue_migrations VALUES ('02.05.00_01_add_periodic_job_priority.sql');
INSERT INTO public.queue_migrations VALUES ('02.06.00_01_add_cancel_states.sql');
INSERT INTO public.queue_migrations VALUES ('02.08.00_01_add_additional_params_to_retry_job.sql');
INSERT INTO public.queue_migrations VALUES ('02.14.01_01_add_indexes_for_fetch_job.sql');
INSERT INTO public.queue_migrations VALUES ('03.00.00_01_pre_cancel_notification.sql');
INSERT INTO public.queue_migrations VALUES ('03.00.00_50_post_cancel_notification.sql');
INSERT INTO public.queue_migrations VALUES ('03.01.00_01_pre_add_heartbeat.sql');
INSERT INTO public.queue_migrations VALUES ('03.01.00_50_post_add_heartbeat.sql');
INSERT INTO public.queue_migrations VALUES ('03.02.00_01_pre_batch_defer_jobs.sql');
INSERT INTO public.queue_migrations VALUES ('03.02.00_50_post_batch_defer_jobs.sql');
INSERT INTO public.queue_migrations VALUES ('03.03.00_01_pre_priority_lock_fetch_job.sql');
INSERT INTO public.queue_migrations VALUES ('03.04.00_01_pre_add_retry_failed_job_procedure.sql');
INSERT INTO public.queue_migrations VALUES ('03.04.00_50_post_add_retry_failed_job_procedure.sql');
INSERT INTO public.requests VALUES ('req_t91x9qa7abs6', '2/1/0', 'slack:U0ASKER', 'ran', 1, '43f96717a9c99d1972d8d3eea3572b78', 1798206184.25864, NULL, 1798206184.240414, '{"id":"req_t91x9qa7abs6","key":"2/1/0","origin":{"conversation":"slack:T1:C0GENERAL","place":{"channel":"slack:C0GENERAL"},"is_dm":false,"message_id":"1798206184.214073","link":"http://127.0.0.1:34751/archives/C0GENERAL/p1798206184214073"},"requester":{"user":"slack:U0ASKER","name":"Asker"},"tool":{"server":"bank","name":"send_payment","alias":"send_payment"},"task":"Pay the bakery","revisions":[{"args":{"payee":"Bakery","amount":40}}],"created_at":1798206184.240414,"state":"ran","rule":"petty cash","basis":"092e126ccf0d","sent_at":1798206184.25864,"sent_revision":1,"outcome":{"at":1798206184.269558,"text":"Paid 40 to Bakery.","seal":"476f66eef5a58c0e2e854abb"}}');
INSERT INTO public.requests VALUES ('req_24y3tk85q50n', '3/1/0', 'slack:U0ASKER', 'ran', 1, '67e6436f7008fc72818bf0fbb50a3610', 1798206184.3885086, NULL, 1798206184.3319726, '{"id":"req_24y3tk85q50n","key":"3/1/0","origin":{"conversation":"slack:T1:C0GENERAL","place":{"channel":"slack:C0GENERAL"},"is_dm":false,"message_id":"1798206184.311029","link":"http://127.0.0.1:34751/archives/C0GENERAL/p1798206184311029"},"requester":{"user":"slack:U0ASKER","name":"Asker"},"tool":{"server":"bank","name":"book_hotel","alias":"book_hotel"},"task":"Please book_hotel","revisions":[{"args":{"hotel":"Ritz","nights":1},"votes":[{"by":{"user":"slack:U0APPROVER","name":"Approver"},"at":1798206184.3768842}]}],"created_at":1798206184.3319726,"state":"ran","rule":"default","basis":"092e126ccf0d","terms":{"channel":"slack:C0GENERAL","approvers":["slack:U0APPROVER"],"authors_may_sign":false,"buttons":["approve","always"],"expires_after":604800.0,"grant_for":86400.0},"asked_at":1798206184.3359263,"sent_at":1798206184.3885086,"sent_revision":1,"outcome":{"at":1798206184.401221,"text":"Booked Ritz for 1 nights.","seal":"0e325daac8f675ff2f305848"}}');
INSERT INTO public.requests VALUES ('req_s69ck3z4nd4d', '10/1/0', 'slack:U0ASKER', 'waiting', 2, '114679851e204a5ee0bb70927018a801', NULL, 1798810984.6192646, 1798206184.6147768, '{"id":"req_s69ck3z4nd4d","key":"10/1/0","origin":{"conversation":"slack:T1:C0GENERAL","place":{"channel":"slack:C0GENERAL"},"is_dm":false,"message_id":"1798206184.590287","link":"http://127.0.0.1:34751/archives/C0GENERAL/p1798206184590287"},"requester":{"user":"slack:U0ASKER","name":"Asker"},"tool":{"server":"bank","name":"send_payment","alias":"send_payment"},"task":"Please send_payment","revisions":[{"args":{"payee":"Acme 北京","amount":5000},"preview":{"text":"Invoice Acme 北京: Acme Ltd."}},{"args":{"payee":"Acme 北京","amount":4999.5},"editor":{"user":"slack:U0ASKER","name":"Asker"},"votes":[{"by":{"user":"slack:U0APPROVER","name":"Approver"},"at":1798206184.7124531}],"preview":{"text":"Invoice Acme 北京: Acme Ltd."}}],"created_at":1798206184.6147768,"rule":"large","basis":"092e126ccf0d","terms":{"channel":"slack:C0GENERAL","approvers":["slack:U0APPROVER","slack:U0SECOND"],"quorum":2,"authors_may_sign":false,"buttons":["approve","edit","reply","reject"],"expires_after":604800.0,"money":{"amount":"args.amount","currency":"''EUR''"},"preview":{"tool":"get_invoice","args":{"id":"args.payee"}}},"asked_at":1798206184.6192646}');
INSERT INTO public.store VALUES ('memories.slack:U0ASKER', '709cd75fd3e58bf8ea313b2f69812ddf', '{"data": "I want a room with a window", "dm_only": false, "saved_at": 1798206184.137674}', '2026-12-25 13:43:04.14007+00', '2026-12-25 13:43:04.14007+00', NULL, NULL);
INSERT INTO public.store_migrations VALUES (0);
INSERT INTO public.store_migrations VALUES (1);
INSERT INTO public.store_migrations VALUES (2);
INSERT INTO public.store_migrations VALUES (3);
INSERT INTO public.transcript VALUES (1, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: The door code is 4711"},{"role":"assistant","content":"Noted: Asker: The door code is 4711"}]', 1798206184.1935954);
INSERT INTO public.transcript VALUES (2, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: Pay the bakery"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_000001","type":"function","function":{"name":"send_payment","arguments":"{\"payee\":\"Bakery\",\"amount\":40}"}}]},{"role":"tool","tool_call_id":"call_000001","content":"Paid 40 to Bakery."},{"role":"assistant","content":"Noted: Paid 40 to Bakery."}]', 1798206184.290847);
INSERT INTO public.transcript VALUES (3, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: Please book_hotel"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_000002","type":"function","function":{"name":"book_hotel","arguments":"{\"hotel\":\"Ritz\",\"nights\":1}"}}]},{"role":"tool","tool_call_id":"call_000002","content":"Waiting for approval, not executed (request req_24y3tk85q50n)."},{"role":"assistant","content":"(Waiting for a decision.)"}]', 1798206184.3512244);
INSERT INTO public.transcript VALUES (4, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"[Countersign] News of request req_24y3tk85q50n, made for Asker.\nThey had asked: \"Please book_hotel\"\nApproved by Approver.\nThe final call and its outcome follow. Carry on from there."},{"role":"assistant","content":null,"tool_calls":[{"id":"S3j3bL59S","type":"function","function":{"name":"book_hotel","arguments":"{\"hotel\":\"Ritz\",\"nights\":1}"}}]},{"role":"tool","tool_call_id":"S3j3bL59S","content":"Booked Ritz for 1 nights."},{"role":"assistant","content":"Noted: Booked Ritz for 1 nights."}]', 1798206184.4283338);
INSERT INTO public.transcript VALUES (5, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: one"},{"role":"assistant","content":"Noted: Asker: one"}]', 1798206184.4747448);
INSERT INTO public.transcript VALUES (6, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: two"},{"role":"assistant","content":"Noted: Asker: two"}]', 1798206184.4967294);
INSERT INTO public.transcript VALUES (7, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: three"},{"role":"assistant","content":"Noted: Asker: three"}]', 1798206184.5218432);
INSERT INTO public.transcript VALUES (8, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: four"},{"role":"assistant","content":"Noted: Asker: four"}]', 1798206184.5476153);
INSERT INTO public.transcript VALUES (10, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: Please send_payment"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_000003","type":"function","function":{"name":"send_payment","arguments":"{\"payee\":\"Acme 北京\",\"amount\":5000}"}}]},{"role":"tool","tool_call_id":"call_000003","content":"Waiting for approval, not executed (request req_s69ck3z4nd4d)."},{"role":"assistant","content":"(Waiting for a decision.)"}]', 1798206184.6330361);
INSERT INTO public.transcript VALUES (11, 'slack:T1:C0PRIVATE', 'slack:C0PRIVATE', '[{"role":"user","content":"Asker: unsent"},{"role":"assistant","content":"Noted: Asker: unsent"}]', 1798206184.8689716);
SELECT pg_catalog.setval('public.cards_id_seq', 2, true);
SELECT pg_catalog.setval('public.charges_id_seq', 1, true);
SELECT pg_catalog.setval('public.inbox_id_seq', 12, true);
SELECT pg_catalog.setval('public.mailbox_seq_seq', 1, false);
SELECT pg_catalog.setval('public.outbox_id_seq', 14, true);
SELECT pg_catalog.setval('public.procrastinate_events_id_seq', 51, true);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 29, true);
SELECT pg_catalog.setval('public.procrastinate_periodic_defers_id_seq', 1, false);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 1, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_previous_key UNIQUE (previous);
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.charges
    ADD CONSTRAINT charges_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.checkpoint_blobs
    ADD CONSTRAINT checkpoint_blobs_pkey PRIMARY KEY (thread_id, checkpoint_ns, channel, version);
ALTER TABLE ONLY public.checkpoint_migrations
    ADD CONSTRAINT checkpoint_migrations_pkey PRIMARY KEY (v);
ALTER TABLE ONLY public.checkpoint_writes
    ADD CONSTRAINT checkpoint_writes_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.episode_terms
    ADD CONSTRAINT episode_terms_pkey PRIMARY KEY (term, event);
ALTER TABLE ONLY public.episodes
    ADD CONSTRAINT episodes_pkey PRIMARY KEY (event);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.head
    ADD CONSTRAINT head_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_key_key UNIQUE (key);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.mailbox
    ADD CONSTRAINT mailbox_id_key UNIQUE (id);
ALTER TABLE ONLY public.mailbox
    ADD CONSTRAINT mailbox_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_unique UNIQUE (task_name, periodic_id, defer_timestamp);
ALTER TABLE ONLY public.procrastinate_workers
    ADD CONSTRAINT procrastinate_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.queue_migrations
    ADD CONSTRAINT queue_migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_key_key UNIQUE (key);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scratch
    ADD CONSTRAINT scratch_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.store_migrations
    ADD CONSTRAINT store_migrations_pkey PRIMARY KEY (v);
ALTER TABLE ONLY public.store
    ADD CONSTRAINT store_pkey PRIMARY KEY (prefix, key);
ALTER TABLE ONLY public.transcript
    ADD CONSTRAINT transcript_pkey PRIMARY KEY (event);
ALTER TABLE ONLY public.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (key);
CREATE INDEX checkpoint_blobs_thread_id_idx ON public.checkpoint_blobs USING btree (thread_id);
CREATE INDEX checkpoint_writes_thread_id_idx ON public.checkpoint_writes USING btree (thread_id);
CREATE INDEX checkpoints_thread_id_idx ON public.checkpoints USING btree (thread_id);
CREATE INDEX idx_procrastinate_jobs_worker_not_null ON public.procrastinate_jobs USING btree (worker_id) WHERE ((worker_id IS NOT NULL) AND (status = 'doing'::public.procrastinate_job_status));
CREATE INDEX idx_procrastinate_workers_last_heartbeat ON public.procrastinate_workers USING btree (last_heartbeat);
CREATE INDEX idx_store_expires_at ON public.store USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX ix_cards_request_id ON public.cards USING btree (request_id);
CREATE INDEX ix_charges_budget ON public.charges USING btree (rule, requester, sent_at);
CREATE INDEX ix_charges_request_id ON public.charges USING btree (request_id);
CREATE INDEX ix_episodes_channel ON public.episodes USING btree (channel, event);
CREATE INDEX ix_grants_requester ON public.grants USING btree (requester);
CREATE INDEX ix_inbox_created_at ON public.inbox USING btree (created_at);
CREATE INDEX ix_inbox_open ON public.inbox USING btree (conversation, id) WHERE (state = 'open'::text);
CREATE INDEX ix_mailbox_conversation ON public.mailbox USING btree (conversation, seq);
CREATE INDEX ix_outbox_destination ON public.outbox USING btree (destination, id);
CREATE INDEX ix_requests_digest ON public.requests USING btree (digest, state, sent_at);
CREATE INDEX ix_requests_due ON public.requests USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX ix_requests_requester ON public.requests USING btree (requester, created_at);
CREATE INDEX ix_requests_state ON public.requests USING btree (state, requester);
CREATE INDEX ix_scratch_expires_at ON public.scratch USING btree (expires_at);
CREATE INDEX ix_transcript_channel ON public.transcript USING btree (channel, event);
CREATE INDEX ix_transcript_conversation ON public.transcript USING btree (conversation);
CREATE INDEX ix_vectors_owner ON public.vectors USING btree (owner);
CREATE INDEX procrastinate_events_job_id_fkey_v1 ON public.procrastinate_events USING btree (job_id);
CREATE INDEX procrastinate_jobs_id_lock_idx_v1 ON public.procrastinate_jobs USING btree (id, lock) WHERE (status = ANY (ARRAY['todo'::public.procrastinate_job_status, 'doing'::public.procrastinate_job_status]));
CREATE UNIQUE INDEX procrastinate_jobs_lock_idx_v1 ON public.procrastinate_jobs USING btree (lock) WHERE (status = 'doing'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_priority_idx_v1 ON public.procrastinate_jobs USING btree (priority DESC, id) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_queue_name_idx_v1 ON public.procrastinate_jobs USING btree (queue_name);
CREATE UNIQUE INDEX procrastinate_jobs_queueing_lock_idx_v1 ON public.procrastinate_jobs USING btree (queueing_lock) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_periodic_defers_job_id_fkey_v1 ON public.procrastinate_periodic_defers USING btree (job_id);
CREATE INDEX store_prefix_idx ON public.store USING btree (prefix text_pattern_ops);
CREATE TRIGGER procrastinate_jobs_notify_queue_job_aborted_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN (((old.abort_requested = false) AND (new.abort_requested = true) AND (new.status = 'doing'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_notify_queue_abort_job_v1();
CREATE TRIGGER procrastinate_jobs_notify_queue_job_inserted_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_notify_queue_job_inserted_v1();
CREATE TRIGGER procrastinate_trigger_abort_requested_events_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.abort_requested = true)) EXECUTE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1();
CREATE TRIGGER procrastinate_trigger_delete_jobs_v1 BEFORE DELETE ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_unlink_periodic_defers_v1();
CREATE TRIGGER procrastinate_trigger_scheduled_events_v1 AFTER INSERT OR UPDATE ON public.procrastinate_jobs FOR EACH ROW WHEN (((new.scheduled_at IS NOT NULL) AND (new.status = 'todo'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1();
CREATE TRIGGER procrastinate_trigger_status_events_insert_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1();
CREATE TRIGGER procrastinate_trigger_status_events_update_v1 AFTER UPDATE OF status ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_update_v1();
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.procrastinate_workers(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id);
