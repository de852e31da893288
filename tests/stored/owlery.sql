BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE badges (
	owner TEXT NOT NULL, 
	project TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	PRIMARY KEY (owner, project), 
	FOREIGN KEY(owner) REFERENCES owners (name), 
	UNIQUE ("key")
);
INSERT INTO "badges" VALUES('local','proved','59be48746bfb01a5080fc2283ba6dd13');
CREATE TABLE events (
	job TEXT NOT NULL, 
	id INTEGER NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (job, id), 
	FOREIGN KEY(job) REFERENCES jobs (id)
);
INSERT INTO "events" VALUES('eaffe2dbea5d9862877cd3259369cba4',1,'{"type":"status","status":"queued","attempt":0,"error":null}');
INSERT INTO "events" VALUES('eaffe2dbea5d9862877cd3259369cba4',2,'{"type":"status","status":"running","attempt":1,"error":null}');
INSERT INTO "events" VALUES('eaffe2dbea5d9862877cd3259369cba4',3,'{"type":"stage","stage":{"name":"check","status":"running","ms":null,"detail":null}}');
INSERT INTO "events" VALUES('eaffe2dbea5d9862877cd3259369cba4',4,'{"name":"greet","file":"main.owl","line":2,"end_line":2,"status":"waiting","type":"def","ms":0.0}');
INSERT INTO "events" VALUES('eaffe2dbea5d9862877cd3259369cba4',5,'{"name":"greet","file":"main.owl","line":2,"end_line":2,"status":"proving","type":"def","ms":0.0}');
INSERT INTO "events" VALUES('eaffe2dbea5d9862877cd3259369cba4',6,'{"name":"greet","file":"main.owl","line":2,"end_line":2,"status":"proved","type":"def","ms":0.016}');
INSERT INTO "events" VALUES('eaffe2dbea5d9862877cd3259369cba4',7,'{"type":"artifact","artifact":{"name":"check.json","stage":"check","size":235,"sha256":"c1dda419f8b4ff5e0403b5f07a85e8a0159f676aecb5bdb9ce9b294de9f81cae","media_type":"application/json"}}');
INSERT INTO "events" VALUES('eaffe2dbea5d9862877cd3259369cba4',8,'{"type":"stage","stage":{"name":"check","status":"succeeded","ms":180,"detail":"1 def proved"}}');
INSERT INTO "events" VALUES('eaffe2dbea5d9862877cd3259369cba4',9,'{"type":"status","status":"succeeded","attempt":1,"error":null}');
INSERT INTO "events" VALUES('e99fafde18c0f739dc9e36f7d9c4f731',1,'{"type":"status","status":"queued","attempt":0,"error":null}');
INSERT INTO "events" VALUES('e99fafde18c0f739dc9e36f7d9c4f731',2,'{"type":"status","status":"running","attempt":1,"error":null}');
INSERT INTO "events" VALUES('e99fafde18c0f739dc9e36f7d9c4f731',3,'{"type":"stage","stage":{"name":"check","status":"running","ms":null,"detail":null}}');
INSERT INTO "events" VALUES('e99fafde18c0f739dc9e36f7d9c4f731',4,'{"name":"leak","file":"main.owl","line":3,"end_line":5,"status":"waiting","type":"def","ms":0.0}');
INSERT INTO "events" VALUES('e99fafde18c0f739dc9e36f7d9c4f731',5,'{"name":"leak","file":"main.owl","line":3,"end_line":5,"status":"proving","type":"def","ms":0.0}');
INSERT INTO "events" VALUES('e99fafde18c0f739dc9e36f7d9c4f731',6,'{"name":"leak","file":"main.owl","line":3,"end_line":5,"status":"proved","type":"def","ms":92.118}');
INSERT INTO "events" VALUES('e99fafde18c0f739dc9e36f7d9c4f731',7,'{"type":"artifact","artifact":{"name":"check.json","stage":"check","size":503,"sha256":"766920a8c581b7a9aa4f85ee0b95f66cc4738b81d97f5203429c3ccaa957db3d","media_type":"application/json"}}');
INSERT INTO "events" VALUES('e99fafde18c0f739dc9e36f7d9c4f731',8,'{"type":"stage","stage":{"name":"check","status":"succeeded","ms":247,"detail":"1 def proved, on 1 assumption"}}');
INSERT INTO "events" VALUES('e99fafde18c0f739dc9e36f7d9c4f731',9,'{"type":"status","status":"succeeded","attempt":1,"error":null}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',1,'{"type":"status","status":"queued","attempt":0,"error":null}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',2,'{"type":"status","status":"running","attempt":1,"error":null}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',3,'{"type":"stage","stage":{"name":"check","status":"running","ms":null,"detail":null}}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',4,'{"name":"greet","file":"main.owl","line":3,"end_line":3,"status":"waiting","type":"def","ms":0.0}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',5,'{"name":"leak","file":"main.owl","line":4,"end_line":6,"status":"waiting","type":"def","ms":0.0}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',6,'{"name":"greet","file":"main.owl","line":3,"end_line":3,"status":"proving","type":"def","ms":0.0}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',7,'{"name":"greet","file":"main.owl","line":3,"end_line":3,"status":"proved","type":"def","ms":0.016}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',8,'{"name":"leak","file":"main.owl","line":4,"end_line":6,"status":"proving","type":"def","ms":0.0}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',9,'{"type":"diagnostic","stage":"check","diagnostic":{"file":"main.owl","line":4,"column":5,"end_line":4,"end_column":9,"code":"vacuous","severity":"warning","message":"no arguments meet this signature, so the body is proved vacuously","case":null,"steps":[],"notes":[],"help":null,"fix":null}}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',10,'{"name":"leak","file":"main.owl","line":4,"end_line":6,"status":"proved","type":"def","ms":0.019}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',11,'{"type":"artifact","artifact":{"name":"check.json","stage":"check","size":957,"sha256":"e81c3d78fe48788f890f5cfc2b52c32732173b4e6a814c16c408470aa9fe22f1","media_type":"application/json"}}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',12,'{"type":"stage","stage":{"name":"check","status":"succeeded","ms":72,"detail":"2 defs proved, on 1 assumption"}}');
INSERT INTO "events" VALUES('3cb13aad833df8aa427ad98a6dae3042',13,'{"type":"status","status":"succeeded","attempt":1,"error":null}');
INSERT INTO "events" VALUES('b992f30e1f118146ad50b4c94eebcf82',1,'{"type":"status","status":"queued","attempt":0,"error":null}');
INSERT INTO "events" VALUES('b992f30e1f118146ad50b4c94eebcf82',2,'{"type":"status","status":"running","attempt":1,"error":null}');
INSERT INTO "events" VALUES('b992f30e1f118146ad50b4c94eebcf82',3,'{"type":"stage","stage":{"name":"check","status":"running","ms":null,"detail":null}}');
INSERT INTO "events" VALUES('b992f30e1f118146ad50b4c94eebcf82',4,'{"type":"diagnostic","stage":"check","diagnostic":{"file":"main.owl","line":1,"column":1,"end_line":1,"end_column":1,"code":"vacuous","severity":"warning","message":"no def has a body, so no code was proved","case":null,"steps":[],"notes":[],"help":null,"fix":null}}');
INSERT INTO "events" VALUES('b992f30e1f118146ad50b4c94eebcf82',5,'{"type":"artifact","artifact":{"name":"check.json","stage":"check","size":322,"sha256":"4ec2785027c4eae4ee600c2960a926f1d62b38661ec6fd0bef84b912b3bc8155","media_type":"application/json"}}');
INSERT INTO "events" VALUES('b992f30e1f118146ad50b4c94eebcf82',6,'{"type":"stage","stage":{"name":"check","status":"succeeded","ms":132,"detail":"0 defs proved"}}');
INSERT INTO "events" VALUES('b992f30e1f118146ad50b4c94eebcf82',7,'{"type":"status","status":"succeeded","attempt":1,"error":null}');
CREATE TABLE idempotency_keys (
	owner TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	job TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (owner, "key"), 
	FOREIGN KEY(job) REFERENCES jobs (id), 
	FOREIGN KEY(owner) REFERENCES owners (name)
);
CREATE TABLE job_sources (
	job TEXT NOT NULL, 
	files JSON NOT NULL, 
	PRIMARY KEY (job), 
	FOREIGN KEY(job) REFERENCES jobs (id)
);
INSERT INTO "job_sources" VALUES('eaffe2dbea5d9862877cd3259369cba4','{"main.owl": "locality alice\ndef greet() @ alice : Unit = output 0x01\n"}');
INSERT INTO "job_sources" VALUES('e99fafde18c0f739dc9e36f7d9c4f731','{"main.owl": "locality alice\nname key : nonce @ alice\ndef leak() @ alice : Unit =\n    assume (corr(key));\n    output get(key)\n"}');
INSERT INTO "job_sources" VALUES('3cb13aad833df8aa427ad98a6dae3042','{"main.owl": "locality alice\nname key : nonce @ alice\ndef greet() @ alice : Unit = output 0x01\ndef leak() @ alice\n    requires False\n    : Unit = output get(key)\n"}');
INSERT INTO "job_sources" VALUES('b992f30e1f118146ad50b4c94eebcf82','{"main.owl": ""}');
CREATE TABLE jobs (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	request_hash TEXT NOT NULL, 
	entry TEXT NOT NULL, 
	through TEXT NOT NULL, 
	require_verus BOOLEAN NOT NULL, 
	queue TEXT NOT NULL, 
	turn BIGINT NOT NULL, 
	status TEXT NOT NULL, 
	error TEXT, 
	attempt INTEGER NOT NULL, 
	lost_attempts INTEGER NOT NULL, 
	cancel_requested BOOLEAN NOT NULL, 
	last_event INTEGER NOT NULL, 
	toolchain TEXT, 
	stored_bytes BIGINT NOT NULL, 
	expired BOOLEAN NOT NULL, 
	created_at DOUBLE NOT NULL, 
	started_at DOUBLE, 
	heartbeat_at DOUBLE, 
	finished_at DOUBLE, 
	progress JSON NOT NULL, 
	PRIMARY KEY (seq), 
	FOREIGN KEY(owner) REFERENCES owners (name), 
	UNIQUE (id)
);
INSERT INTO "jobs" VALUES(1,'eaffe2dbea5d9862877cd3259369cba4','local','29109a1f837aa2201c08d596b274357bdb03f7cfc903ba9d730e145df0812644','main.owl','check',0,'check',0,'succeeded',NULL,1,0,0,9,'of-0.1.0',1073,0,1.79859457115967893599e+09,1.79859457118597507478e+09,1.79859457118597507478e+09,1.79859457138192820545e+09,'{"stages": [{"name": "check", "status": "succeeded", "ms": 180, "detail": "1 def proved"}, {"name": "compile", "status": "skipped", "ms": null, "detail": null}, {"name": "verify", "status": "skipped", "ms": null, "detail": null}, {"name": "build", "status": "skipped", "ms": null, "detail": null}, {"name": "bench", "status": "skipped", "ms": null, "detail": null}], "diagnostics": [], "assumptions": [], "verifiers": [], "artifacts": [{"name": "check.json", "stage": "check", "size": 235, "sha256": "c1dda419f8b4ff5e0403b5f07a85e8a0159f676aecb5bdb9ce9b294de9f81cae", "media_type": "application/json"}]}');
INSERT INTO "jobs" VALUES(2,'e99fafde18c0f739dc9e36f7d9c4f731','local','f01197516a017d17183153a3a035548ffa6969749f41d417988aaaace82a7e40','main.owl','check',0,'check',0,'succeeded',NULL,1,0,0,9,'of-0.1.0',1412,0,1.79859457146843838698e+09,1.79859457149577927582e+09,1.79859457149577927582e+09,1.79859457175723409655e+09,'{"stages": [{"name": "check", "status": "succeeded", "ms": 247, "detail": "1 def proved, on 1 assumption"}, {"name": "compile", "status": "skipped", "ms": null, "detail": null}, {"name": "verify", "status": "skipped", "ms": null, "detail": null}, {"name": "build", "status": "skipped", "ms": null, "detail": null}, {"name": "bench", "status": "skipped", "ms": null, "detail": null}], "diagnostics": [], "assumptions": [{"kind": "assume", "group": "hole", "message": "`corr(key)` is assumed", "file": "main.owl", "line": 4, "column": 5}], "verifiers": [], "artifacts": [{"name": "check.json", "stage": "check", "size": 503, "sha256": "766920a8c581b7a9aa4f85ee0b95f66cc4738b81d97f5203429c3ccaa957db3d", "media_type": "application/json"}]}');
INSERT INTO "jobs" VALUES(3,'3cb13aad833df8aa427ad98a6dae3042','local','d2e2afb9add9e83e7753f838372918837f9f0d188fc2dc71b8ca34af7b775fb5','main.owl','check',0,'check',0,'succeeded',NULL,1,0,0,13,'of-0.1.0',2484,0,1.79859457178426074977e+09,1.79859457179791545865e+09,1.79859457179791545865e+09,1.79859457189776945117e+09,'{"stages": [{"name": "check", "status": "succeeded", "ms": 72, "detail": "2 defs proved, on 1 assumption"}, {"name": "compile", "status": "skipped", "ms": null, "detail": null}, {"name": "verify", "status": "skipped", "ms": null, "detail": null}, {"name": "build", "status": "skipped", "ms": null, "detail": null}, {"name": "bench", "status": "skipped", "ms": null, "detail": null}], "diagnostics": [{"file": "main.owl", "line": 4, "column": 5, "end_line": 4, "end_column": 9, "code": "vacuous", "severity": "warning", "message": "no arguments meet this signature, so the body is proved vacuously", "case": null, "steps": [], "notes": [], "help": null, "fix": null}], "assumptions": [{"kind": "entry-arguments", "group": "model", "message": "whoever runs `leak` gives it arguments that meet its signature", "file": "main.owl", "line": 4, "column": 1}], "verifiers": [], "artifacts": [{"name": "check.json", "stage": "check", "size": 957, "sha256": "e81c3d78fe48788f890f5cfc2b52c32732173b4e6a814c16c408470aa9fe22f1", "media_type": "application/json"}]}');
INSERT INTO "jobs" VALUES(4,'b992f30e1f118146ad50b4c94eebcf82','local','4b67815012ebff17df2306d5a820fe4e5b6029a037ce3a198b0cd0750da41b2a','main.owl','check',0,'check',0,'succeeded',NULL,1,0,0,7,'of-0.1.0',1079,0,1.79859457194039177889e+09,1.79859457196163702013e+09,1.79859457196163702013e+09,1.7985945721136052609e+09,'{"stages": [{"name": "check", "status": "succeeded", "ms": 132, "detail": "0 defs proved"}, {"name": "compile", "status": "skipped", "ms": null, "detail": null}, {"name": "verify", "status": "skipped", "ms": null, "detail": null}, {"name": "build", "status": "skipped", "ms": null, "detail": null}, {"name": "bench", "status": "skipped", "ms": null, "detail": null}], "diagnostics": [{"file": "main.owl", "line": 1, "column": 1, "end_line": 1, "end_column": 1, "code": "vacuous", "severity": "warning", "message": "no def has a body, so no code was proved", "case": null, "steps": [], "notes": [], "help": null, "fix": null}], "assumptions": [], "verifiers": [], "artifacts": [{"name": "check.json", "stage": "check", "size": 322, "sha256": "4ec2785027c4eae4ee600c2960a926f1d62b38661ec6fd0bef84b912b3bc8155", "media_type": "application/json"}]}');
CREATE TABLE owners (
	name TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "owners" VALUES('local');
INSERT INTO "owners" VALUES('ada');
INSERT INTO "owners" VALUES('bea');
CREATE TABLE project_runs (
	seq INTEGER NOT NULL, 
	owner TEXT NOT NULL, 
	project TEXT NOT NULL, 
	job TEXT NOT NULL, 
	PRIMARY KEY (seq), 
	FOREIGN KEY(job) REFERENCES jobs (id), 
	FOREIGN KEY(owner) REFERENCES owners (name)
);
INSERT INTO "project_runs" VALUES(1,'local','proved','eaffe2dbea5d9862877cd3259369cba4');
INSERT INTO "project_runs" VALUES(2,'local','hole','e99fafde18c0f739dc9e36f7d9c4f731');
INSERT INTO "project_runs" VALUES(3,'local','vacuous','3cb13aad833df8aa427ad98a6dae3042');
INSERT INTO "project_runs" VALUES(4,'local','empty','b992f30e1f118146ad50b4c94eebcf82');
CREATE TABLE projects (
	owner TEXT NOT NULL, 
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	stored_bytes BIGINT NOT NULL, 
	entry TEXT, 
	files JSON NOT NULL, 
	PRIMARY KEY (owner, id), 
	FOREIGN KEY(owner) REFERENCES owners (name)
);
INSERT INTO "projects" VALUES('local','proved','proved',1,1.79859457113920664789e+09,1088,NULL,'{"main.owl": "locality alice\ndef greet() @ alice : Unit = output 0x01\n"}');
INSERT INTO "projects" VALUES('local','hole','hole',1,1.7985945714362456798e+09,1144,NULL,'{"main.owl": "locality alice\nname key : nonce @ alice\ndef leak() @ alice : Unit =\n    assume (corr(key));\n    output get(key)\n"}');
INSERT INTO "projects" VALUES('local','vacuous','vacuous',1,1.79859457177395868298e+09,1180,NULL,'{"main.owl": "locality alice\nname key : nonce @ alice\ndef greet() @ alice : Unit = output 0x01\ndef leak() @ alice\n    requires False\n    : Unit = output get(key)\n"}');
INSERT INTO "projects" VALUES('local','empty','empty',1,1.79859457192278170589e+09,1032,NULL,'{"main.owl": ""}');
INSERT INTO "projects" VALUES('ada','tutorial-1','Tutorial 1: A leaked nonce',1,1.7986080594524197578e+09,1240,NULL,'{"main.owl": "locality alice\nlocality bob\n\nname token : nonce @ alice\nname k : enckey Name(token) @ alice, bob\n\ndef send() @ alice : Unit =\n    let message = aenc(get(k), get(token)) in\n    output message to endpoint(bob)\n"}');
INSERT INTO "projects" VALUES('ada','ed6972f20c1aeae8','Edited offline',1,1.79860806297385406493e+09,1047,NULL,'{"main.owl": "// sent: \u00e9\ud83e\udd89"}');
CREATE TABLE public_keys (
	pem TEXT NOT NULL, 
	PRIMARY KEY (pem)
);
INSERT INTO "public_keys" VALUES('-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEANmU1czxa5eMYlVr8b7BwR2mvhmdBJPX7EXi5gBGdpoE=
-----END PUBLIC KEY-----
');
CREATE TABLE shares (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	name TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	stored_bytes BIGINT NOT NULL, 
	entry TEXT, 
	files JSON NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(owner) REFERENCES owners (name)
);
INSERT INTO "shares" VALUES('f76452e97df9609c16d6be831ac0d9a9','ada','Edited offline',1.79860806369609975809e+09,1047,NULL,'{"main.owl": "// sent: \u00e9\ud83e\udd89"}');
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	sha256 TEXT NOT NULL, 
	label TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	revoked_at DOUBLE, 
	PRIMARY KEY (id), 
	FOREIGN KEY(owner) REFERENCES owners (name), 
	UNIQUE (sha256)
);
INSERT INTO "tokens" VALUES('f22094c4','ada','4bf253f31e56a86f793b5f0d47c8e6c3d34f80061dd82e83bd32d8f57118ce3c','',1.79860802544413256646e+09,NULL);
INSERT INTO "tokens" VALUES('0c599154','bea','d148a76a2473bdc6c718a16a7cf0d6dccbb80d728fcd3833a6854b1ac29e01cf','',1.79860802887049460408e+09,NULL);
INSERT INTO "tokens" VALUES('a0561a4b','ada','36c364e43ee6011a2850d3a8ffcd67d4f8dd4f89d1ac9590adc2684298b79013','',1.79860803308681726454e+09,1.79860803601532506942e+09);
CREATE TABLE toolchains (
	fingerprint TEXT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	PRIMARY KEY (fingerprint)
);
INSERT INTO "toolchains" VALUES('of-0.1.0',1.79859457112655305864e+09);
INSERT INTO "toolchains" VALUES('70529594dd1f00e6460da5f95d6eae7009b5724d737f8422fb3cbbff2bcbdc65',1.7986080664846658707e+09);
CREATE INDEX jobs_by_age ON jobs (expired, finished_at);
CREATE INDEX jobs_by_owner ON jobs (owner, seq);
CREATE INDEX jobs_by_request ON jobs (request_hash, seq);
CREATE INDEX jobs_by_turn ON jobs (status, queue, turn, seq);
CREATE INDEX jobs_for_quota ON jobs (owner, expired, created_at, stored_bytes);
CREATE INDEX shares_by_owner ON shares (owner, stored_bytes);
CREATE INDEX ix_idempotency_keys_created_at ON idempotency_keys (created_at);
CREATE INDEX runs_by_job ON project_runs (job);
CREATE INDEX runs_by_project ON project_runs (owner, project, seq);
COMMIT;
