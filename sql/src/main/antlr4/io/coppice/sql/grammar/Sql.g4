// Coppice's SQL. Each choice is settled within a few tokens, so parsing takes linear time.
// The data of an INSERT never comes here: see Script.
grammar Sql;

options { caseInsensitive = true; }

import DefinitionStatements, JsonSyntax, ConnectionStatements;

tokens {
    // One stands for a whole bracketed list of literals, and one announces a lambda: see Tokens.
    LITERAL_LIST, LAMBDA,
    // This announces a lambda that is no argument of a call.
    FREE_LAMBDA,
    // This announces a query in parentheses that starts with another.
    COMPOUND,
    // This announces a WITH that stands before a change of rows.
    CHANGE,
    // These are keywords only in the statements that define things: see DefinitionWords.
    ALIAS_WORD, APPEND_WORD, ASSUME_WORD, CLEAR_WORD, DEDUPLICATE_WORD, DICTIONARY_WORD,
    EMPTY_WORD, EPHEMERAL_WORD, EVERY_WORD, EXCHANGE_WORD, FUNCTION_WORD, MOVE_WORD,
    DEFINER_WORD, DISK_WORD, POLICY_WORD, SECURITY_WORD, SQL_WORD, VOLUME_WORD,
    CLONE_WORD, DATA_RETENTION_TIME_IN_DAYS_WORD, PURGE_WORD, UNDROP_WORD, UNSET_WORD,
    PERMANENTLY_WORD, PROFILE_WORD, PROJECTION_WORD, RECOMPRESS_WORD, REFRESH_WORD, RESET_WORD,
    // Only PostgreSQL's dialect has these: see PostgresLexer and PostgresTokens.
    OPERATOR, CARET, QUANTIFIER, ARRAY_CONSTRUCTOR, FIELD_DOT, TYPED, INTERVAL_FIELDS, AT_ZONE, COLLATION,
    ESCAPED_BY, NULL_TEST, OVERLAPS, PLACING, SIMILAR, SYMMETRIC, UNKNOWN,
    NO_COLUMNS, AT_LOCAL, TEMPORARY, UNLOGGED, RETURNING, MERGE, MATCHED,
    ONLY_TABLE, CASCADE, ENUM_TYPE, NEW_LABEL, BEFORE
}

singleCommand : statement (settings format? | format settings?)? ';'* EOF ;
singleQuery : query ';'* EOF ;
singleExpression : expression EOF ;
singleConflict : onConflict ';'* EOF ;
singleType : type EOF ;
singleRefresh : ALTER refresh EOF ;
singleTextMap : textMap EOF ;
singleRows : row (',' row)* EOF ;
row : '(' expressions ')' ;

// Statements

statement
    : query                                                                     # selectStatement
    | (CREATE orReplace? | REPLACE) (TEMPORARY | UNLOGGED)? TABLE ifNotExists? tableName tableElements? tableClause*
        (EMPTY_WORD? AS query | AS tableCall | AS source=tableName tableClause*)?                          # createTable
    | CREATE DATABASE ifNotExists? identifier (engine settings?)?               # createDatabase
    | CREATE viewSecurity* MATERIALIZED VIEW ifNotExists? name=tableName refresh? (TO target=tableName)?
        (names | tableElements)? tableClause* (POPULATE | EMPTY_WORD)? viewSecurity* viewDialect? AS query withData? # createMaterializedView
    | REFRESH_WORD MATERIALIZED VIEW concurrently=IDENTIFIER?? tableName withData? # refreshView
    | CREATE orReplace? viewSecurity* VIEW ifNotExists? tableName (names | definitions)? viewSecurity*
        (COMMENT STRING)? viewDialect? AS query (COMMENT STRING)? # createView
    | DROP (MATERIALIZED | TEMPORARY)? kind=(TABLE | VIEW | DICTIONARY_WORD) ifExists? tableName (',' tableName)* (SYNC | PURGE_WORD)? # dropTable
    | DROP DATABASE ifExists? identifier CASCADE? (SYNC | PURGE_WORD)?          # dropDatabase
    | CREATE TYPE tableName AS ENUM_TYPE '(' (STRING (',' STRING)*)? ')'        # createType
    | ALTER TYPE tableName NEW_LABEL ifNotExists? STRING ((BEFORE | AFTER) STRING)? # addLabel
    | DROP TYPE ifExists? tableName (',' tableName)*                            # dropType
    | CREATE INDEX ifNotExists? identifier? ON tableName (USING identifier)?
        '(' sortItem (',' sortItem)* ')' (WHERE expression)?                    # createPlainIndex
    | DROP INDEX ifExists? tableName (',' tableName)*                           # dropPlainIndex
    | TRUNCATE DATABASE ifExists? identifier SYNC?                              # truncateDatabase
    | TRUNCATE (TEMPORARY? TABLE)? ifExists? tableName SYNC?                                 # truncateTable
    | RENAME DATABASE identifier TO identifier                                  # renameDatabase
    | RENAME (TABLE | VIEW | DICTIONARY_WORD) tableName TO tableName (',' tableName TO tableName)* # renameTable
    | (CHANGE with)? change                                                     # changeRows
    | OPTIMIZE TABLE tableName partition? (FINAL CLEANUP?)? deduplication?                     # optimize
    | ALTER TEMPORARY? TABLE tableName action (',' action)*                        # alterTable
    | CHECK TABLE tableName partition?                                          # checkTable
    | ADVISE TABLE tableName (FOR STRING)?                                      # adviseTable
    | BACKUP backupItems TO place backupSettings?                               # backup
    | RESTORE backupItems FROM place backupSettings?                            # restore
    | CHECK BACKUP place backupSettings?                                        # checkBackup
    | CALL identifier '(' expressions? ')'                                      # callProcedure
    | CREATE CAPTURE ifNotExists? identifier FROM STRING
        (TABLES '(' capturedTable (',' capturedTable)* ')')? settings?          # createCapture
    | ALTER CAPTURE identifier captureChange                                    # alterCapture
    | DROP CAPTURE ifExists? identifier FORCE?                                  # dropCapture
    | CHECK CAPTURE identifier                                                  # checkCapture
    | SYSTEM SYNC CAPTURE identifier                                            # syncCapture
    | CREATE orReplace? CLUSTER ifNotExists? userName shard (',' shard)*
        (USER userName (PASSWORD (password=STRING | word=identifier))?)?        # createCluster
    | DROP CLUSTER ifExists? userName                                           # dropCluster
    | CREATE (USER | ROLE) ifNotExists? userNames WITH? userOption*             # createUser
    | ALTER ROLE ifExists? userName RENAME TO userName                          # renameRole
    | ALTER (USER | ROLE) ifExists? userName WITH? userOption+                  # alterUser
    | DROP (USER | ROLE) ifExists? userNames                                    # dropUser
    | GRANT privileges ON grantScope TO userNames (WITH GRANT OPTION)?          # grant
    | REVOKE privileges ON grantScope FROM userNames                            # revoke
    | (GRANT userNames TO | REVOKE userNames FROM) userNames                    # grantRoles
    | SET ROLE nameChoice                                                       # setRole
    | SET DEFAULT ROLE nameChoice TO userNames                                  # setDefaultRoles
    | (CREATE orReplace? | ALTER) ROWS? POLICY_WORD (ifNotExists | ifExists)? orReplace? userName
        ON policyScope policyClause*                                            # setRowPolicy
    | DROP ROWS? POLICY_WORD ifExists? userNames ON policyScope                 # dropRowPolicy
    | SHOW GRANTS (FOR userName)?                                               # showGrants
    | SHOW USERS                                                                # showUsers
    | SYSTEM (STOP | START) MERGES tableName?                                   # systemMerges
    | SYSTEM SYNC REPLICA tableName                                             # syncReplica
    | SYSTEM DROP REPLICA STRING FROM TABLE tableName                           # dropReplica
    | SYSTEM DROP LOST PARTS FROM TABLE tableName                               # dropLostParts
    | SYSTEM FLUSH LOGS (tableName (',' tableName)*)?                                                         # flushLogs
    | KILL QUERY WHERE expression (SYNC | ASYNC)?                               # killQuery
    | SHOW PROCESSLIST                                                          # showProcesses
    | SHOW DATABASES nameFilter?                                                # showDatabases
    | SHOW FULL? TABLES ((FROM | IN) identifier)? nameFilter?                   # showTables
    | SHOW CREATE DATABASE identifier                                           # showCreateDatabase
    | SHOW CREATE (TEMPORARY? TABLE | VIEW | DICTIONARY_WORD)? tableName                                     # showCreateTable
    | SHOW COLUMNS (FROM | IN) tableName                                        # showColumns
    | EXISTS DATABASE identifier                                                # existsDatabase
    | EXISTS (TEMPORARY? TABLE | VIEW | DICTIONARY_WORD)? tableName                                          # existsTable
    | (DESCRIBE | DESC) TABLE? (source=relation | bareQuery)                    # describe
    | definitionStatement                                                       # definition
    | USE identifier                                                            # use
    | SET setting (',' setting)*                                                # set
    | (BEGIN TRANSACTION? | START TRANSACTION)                                  # begin
    | (COMMIT | END) TRANSACTION?                                               # commit
    | ROLLBACK TRANSACTION?                                                     # rollback
    | EXPLAIN (PLAN | ANALYZE | kind=IDENTIFIER)? (setting (',' setting)*)? query                 # explain
    ;

change
    : INSERT INTO TABLE? tableName (AS tableAlias=identifier)? columnNames? settings?
        (onConflict? (VALUES | format) | query format | (query | DEFAULT VALUES) onConflict? returning?) # insert
    | INSERT INTO TABLE? FUNCTION_WORD tableCall (PARTITION BY expression)? settings? (VALUES | format | query) # insertIntoFunction
    | UPDATE tableName alias? SET assignments (FROM tables)? (WHERE expression)? returning? # update
    | DELETE FROM tableName alias? (USING tables)? (WHERE expression)? returning? # delete
    | MERGE INTO tableName alias? USING joined ON expression mergeCase+ returning? # merge
    ;

returning : RETURNING selectItem (',' selectItem)* ;

mergeCase
    : WHEN NOT? MATCHED (BY side=identifier)? (AND expression)? THEN
        (UPDATE SET assignments | DELETE | INSERT (names? VALUES row | DEFAULT VALUES) | DO NOTHING)
    ;

viewDialect : DIALECT identifier ;
viewSecurity : DEFINER_WORD '='? userName | SQL_WORD SECURITY_WORD identifier ;
orReplace : OR REPLACE ;
ifExists : IF EXISTS ;
ifNotExists : IF NOT EXISTS ;
format : FORMAT (identifier | NULL) ;
settings : SETTINGS setting (',' setting)* ;
setting : identifier '=' (STRING | '-'? number | TRUE | FALSE | identifier | textMap) | PROFILE_WORD STRING ;
textMap : '{' (STRING ':' STRING (',' STRING ':' STRING)*)? '}' ;
nameFilter : NOT? (LIKE | ILIKE) STRING ;
partition : PARTITION (ID STRING | expression) ;
tableName : ONLY_TABLE? identifier ('.' identifier ('.' identifier)?)? ;

names : '(' identifier (',' identifier)* ')' ;
columnName : identifier ('.' identifier)? ;
columnNames : '(' columnChoice (',' columnChoice)* ','? ')' ;

columnChoice : columnName | (identifier '.')* matcher ;
assignments : assignment (',' assignment)* ;
assignment : (columnName | names) '=' expression ;
place : identifier '(' STRING (',' STRING)* ')' ;
withData : WITH identifier identifier? ;

backupItems : ALL (EXCEPT (DATABASE | DATABASES) identifier (',' identifier)*)? | backupItem (',' backupItem)* ;
backupItem : DATABASE identifier (AS identifier)? | TABLE tableName (AS tableName)? ;
backupSettings : SETTINGS backupSetting (',' backupSetting)* ;
backupSetting : identifier '=' place | setting ;

onConflict
    : ON CONFLICT names? DO (NOTHING | UPDATE SET assignments (WHERE expression)?)
    ;

userName : identifier | STRING ;
userNames : userName (',' userName)* ;
privileges : privilege (',' privilege)* ;
privilege : (SELECT | identifier) PRIVILEGES? names? ;
nameChoice : ALL (EXCEPT userNames)? | userNames ;
policyScope : database=identifier '.' '*' | tableName ;
policyClause : FOR SELECT | USING expression | AS identifier | TO nameChoice ;

userOption
    : IDENTIFIED (WITH method=identifier)? (BY STRING)?
    | NOT IDENTIFIED
    | PASSWORD (STRING | NULL)
    | DEFAULT ROLE nameChoice
    | settings
    | attribute=IDENTIFIER
    ;

grantScope
    : '*' '.' '*'
    | (ALL TABLES IN)? DATABASE database=identifier
    | database=identifier '.' '*'
    | TABLE? tableName (',' tableName)*
    ;

shard : SHARD '(' STRING (',' STRING)* ')' ;

capturedTable : tableName (EXCEPT? names)? ;

captureChange
    : PAUSE                                                                     # pauseCapture
    | RESUME                                                                    # resumeCapture
    | ADD TABLE capturedTable                                                   # addCapturedTable
    | DROP TABLE tableName                                                      # dropCapturedTable
    | RESYNC (TABLE? tableName)?                                                # resyncCapture
    | SET CONNECTION STRING                                                     # setConnection
    | MODIFY SETTING setting (',' setting)*                                     # modifyCapture
    | ERASE FROM tableName WHERE expression                                     # eraseHistory
    | ERASE COLUMN identifier FROM tableName                                    # eraseCapturedColumn
    ;

tableElements : '(' tableElement (',' tableElement)* ','? ')' ;

tableElement
    : INDEX index
    | (CONSTRAINT identifier)? PRIMARY KEY expression
    | constraint
    | PROJECTION_WORD projection
    | column
    ;

constraint
    : CONSTRAINT ifNotExists? identifier (CHECK | ASSUME_WORD) expression
    | CHECK '(' expression ')'
    ;

projection : identifier '(' select ')' ;

column : columnName type?? columnOption* ;

columnOption
    : NOT? NULL
    | origin=(DEFAULT | MATERIALIZED | ALIAS_WORD) expression
    | origin=EPHEMERAL_WORD expression??
    | (CONSTRAINT identifier)? CHECK '(' expression ')'
    | TTL expression
    | COMMENT STRING
    | CODEC '(' expressions ')'
    | COLLATION identifier
    | PRIMARY KEY
    ;

index
    : identifier expression TYPE kind=identifier ('(' expressions? ')')? (GRANULARITY INTEGER)?
    ;

tableClause
    : engine
    | PARTITION BY expression
    | ORDER BY expression
    | PRIMARY KEY expression
    | CLUSTER BY expression
    | SAMPLE BY expression
    | TTL expiry (',' expiry)*
    | WITH '(' setting (',' setting)* ')'
    | settings
    | retention
    | COMMENT STRING
    ;

expiry
    : time=expression (destination | (DELETE | RECOMPRESS_WORD CODEC '(' expressions ')')?
        (WHERE where=expression)? (GROUP BY keys=expressions (SET assignments)?)?)
    ;

destination : TO (DISK_WORD | VOLUME_WORD) STRING ;

engine : ENGINE '='? (identifier | NULL) ('(' expressions? ')')? ;

action : alteration | '(' alteration ')' ;

alteration
    : DELETE (IN partition)? WHERE expression                                   # deleteRows
    | UPDATE assignments (IN partition)? WHERE expression                       # updateRows
    | (REPLACE | ATTACH) partition FROM tableName                               # copyPartition
    | MOVE_WORD (partition | PART STRING) destination                           # moveToDisk
    | MOVE_WORD partition TO TABLE tableName                                    # movePartition
    | (DETACH | ATTACH | DROP) (partition | PART STRING)                 # moveParts
    | DROP DETACHED (partition | PART STRING)                                   # dropDetached
    | FREEZE partition? (WITH NAME STRING)?                                     # freeze
    | CLUSTER BY expression                                                     # clusterBy
    | DROP CLUSTERING KEY                                                       # dropClusteringKey
    | (SUSPEND | RESUME)? RECLUSTER                                             # recluster
    | (MODIFY TTL expiry (',' expiry)* | REMOVE TTL)                            # modifyTtl
    | MATERIALIZE TTL                                                           # materializeTtl
    | MODIFY ORDER BY expression                                                # modifyOrder
    | (MODIFY SAMPLE BY expression | REMOVE SAMPLE BY)                          # modifySample
    | MODIFY COMMENT STRING                                                     # modifyComment
    | MODIFY QUERY query                                                        # modifyQuery
    | MODIFY refresh                                                            # modifyRefresh
    | SET retention                                                             # setRetention
    | UNSET_WORD DATA_RETENTION_TIME_IN_DAYS_WORD                               # unsetRetention
    | RESET_WORD SETTING identifier (',' identifier)*                           # resetSettings
    | ADD constraint                                                            # addConstraint
    | DROP CONSTRAINT ifExists? identifier                                      # dropConstraint
    | ADD PROJECTION_WORD ifNotExists? projection                               # addProjection
    | DROP PROJECTION_WORD ifExists? identifier                                 # dropProjection
    | ((MATERIALIZE | CLEAR_WORD) PROJECTION_WORD | CLEAR_WORD INDEX) ifExists? identifier
        (IN partition)?                                                         # keepDerived
    | (CLEAR_WORD | MATERIALIZE) COLUMN ifExists? columnName (IN partition)?    # refillColumn
    | COMMENT COLUMN ifExists? columnName STRING                                # commentColumn
    | MODIFY COLUMN ifExists? columnName REMOVE
        property=(DEFAULT | MATERIALIZED | ALIAS_WORD | CODEC | COMMENT | TTL)  # removeProperty
    | MODIFY SETTING setting (',' setting)*                                     # modifySettings
    | ADD INDEX ifNotExists? index placement?              # addIndex
    | DROP INDEX ifExists? identifier           # dropIndex
    | MATERIALIZE INDEX ifExists? identifier (IN partition)?    # materializeIndex
    | ADD COLUMN? ifNotExists? column placement?                                # addColumn
    | DROP COLUMN ifExists? columnName                                          # dropColumn
    | RENAME COLUMN ifExists? columnName TO columnName                          # renameColumn
    | MODIFY COLUMN ifExists? column placement?                                 # modifyColumn
    | ALTER COLUMN? identifier TYPE type (USING expression)?                    # retypeColumn
    | ALTER COLUMN? identifier ((SET | DROP) NOT NULL | SET DEFAULT expression | DROP DEFAULT) # redefineColumn
    ;

placement : FIRST | AFTER columnName ;

type
    : (schema=bareName '.')? (bareName | RESTRICTED_WORD | ANY | ARRAY) TYPE_WORD* ('(' (typeArgument (',' typeArgument)*)? ')')?
        ((WITH | WITHOUT) TIME ZONE)? INTERVAL_FIELDS? arraySuffix*
    ;

arraySuffix : '[' INTEGER? ']' ;

typeArgument
    : STRING ('=' '-'? INTEGER)?
    | '-'? INTEGER
    | fraction=(NUMBER | FRACTION)
    | type
    | limitName=IDENTIFIER '=' INTEGER
    | IDENTIFIER REGEXP STRING
    | identifier type
    | field=~('(' | ')' | ',' | STRING | INTEGER | NUMBER | FRACTION) type
    ;

// Queries

query : COMPOUND? queryTerm setBranch* ;
bareQuery : (with (select | enclosed) | select | COMPOUND enclosed) setBranch* ;
setBranch : operator=(UNION | INTERSECT | EXCEPT) (ALL | DISTINCT)? queryTerm ;
queryTerm : with? (select | enclosed) ;
enclosed : '(' query ')' orderBy? limit? ;
with : WITH RECURSIVE? withItem (',' withItem)* ;

select
    : (SELECT (DISTINCT (ON '(' distinctOn=expressions ')')?)? (selectItem (',' selectItem)* ','? | NO_COLUMNS)
        (FROM tables)?
        (PREWHERE prewhere=aliased)?
        (WHERE where=aliased)?
        (GROUP BY groupBy=expressions (WITH groupWith=(ROLLUP | CUBE))?)? (WITH TOTALS)?
        (HAVING having=aliased)?
        (WINDOW namedWindow (',' namedWindow)*)?
        (QUALIFY qualify=aliased)?
      | VALUES row (',' row)*
      | TABLE tableName)
      orderBy? limit? settings?
    ;

orderBy : ORDER BY sortItem (',' sortItem)* ;
namedWindow : identifier AS window ;

window
    : identifier
    | '(' base=windowName? (PARTITION BY expressions)? orderBy?
        (unit=(ROWS | RANGE | GROUPS) (BETWEEN frameBound AND frameBound | frameBound)
            (EXCLUDE (CURRENT ROWS | GROUP | TIES | NO OTHERS))?)? ')'
    ;

windowName : IDENTIFIER | QUOTED_IDENTIFIER | UNIT ;
frameBound : CURRENT ROWS | (UNBOUNDED | value) (PRECEDING | FOLLOWING) ;

withItem
    : identifier names? AS (NOT? MATERIALIZED)? '(' query ')'
    | expression AS identifier
    ;

selectItem : expression alias? ;

matcher : ('*' | COLUMNS '(' expressions ')') transformer* ;

transformer
    : EXCEPT STRICT? ('(' (identifier (',' identifier)* | STRING) ')' | identifier | STRING)
    | REPLACE STRICT? ('(' expression AS identifier (',' expression AS identifier)* ')' | expression AS identifier)
    | APPLY ('(' applied ')' | applied)
    ;

applied : lambda | identifier ('(' expressions ')')? ;

lambda : FREE_LAMBDA (identifier | names | '(' ')') '->' expression ;
alias : AS (identifier | word=(AND | OR | NOT | IN)) | bareName ;
sortItem : aliased (ASC | ASCENDING | DESC | DESCENDING)? (NULLS (FIRST | LAST))? (COLLATE STRING)? fill? ;

fill
    : WITH FILL (FROM from=expression)? (TO to=expression)? (STEP step=expression)?
      (INTERPOLATE ('(' interpolated (',' interpolated)* ')')?)?
    ;

interpolated : identifier (AS expression)? ;

limit
    : LIMIT count=expression (OFFSET offset=expression ROWS? | ',' countAfterOffset=expression)?
        (BY keys=expressions limit? | WITH TIES)?
    | OFFSET offset=expression ROWS? (LIMIT count=expression | fetch)?
    | fetch (OFFSET offset=expression ROWS?)?
    ;

fetch : FETCH (FIRST | NEXT) count=expression? ROWS (ONLY | WITH TIES) ;

tables : joined (',' joined)* ;
joined : aliasedRelation join* ;

aliasedRelation : relation (alias (names | definitions)? | AS definitions)? FINAL? sample? ;
sample : SAMPLE size=ratio (OFFSET offset=ratio)? ;
ratio : number ('/' number)? ;
definitions : '(' identifier type (',' identifier type)* ')' ;

relation
    : (LATERAL | VIEW)? '(' bareQuery ')'
    | LATERAL? (tableCall | ROWS FROM '(' definedCall (',' definedCall)* ')') (WITH ORDINALITY)?
    | tableCall period
    | tableName period?
    | '(' joined ')'
    ;

tableCall : ((database=identifier '.')? name=identifier | NULL) '(' (tableArgument (',' tableArgument)*)? ')' ;
definedCall : tableCall (AS definitions)? ;
tableArgument : (identifier '=>')? aliased ;

period
    : FOR SYSTEM_TIME (AS OF value | BETWEEN value AND value | FROM value TO value | ALL)
    // Snowflake's AT and BEFORE.
    | side=IDENTIFIER '(' mark=identifier '=>' expression ')'
    ;

retention : DATA_RETENTION_TIME_IN_DAYS_WORD '=' INTEGER ;

join
    : GLOBAL? CROSS JOIN aliasedRelation
    | NATURAL direction? OUTER? JOIN aliasedRelation
    | (LEFT | INNER)? ARRAY JOIN expressions
    | GLOBAL? (strictness direction? | direction strictness?)? OUTER? JOIN joined
        (ON expression | USING (names (AS usingAlias=identifier)? | listed+=identifier (',' listed+=identifier)*))
    ;

strictness : ALL | ANY | SEMI | ANTI | ASOF ;
direction : INNER | LEFT | RIGHT | FULL ;

// Expressions, from the loosest operator to the tightest

expressions : aliased (',' aliased)* ;
aliased : expression (AS identifier)? ;
expression : disjunction ('?' expression ':' expression)? ;
disjunction : conjunction (OR conjunction)* ;
conjunction : negation (AND negation)* ;
negation : NOT* value predicate* ;

// Which of these binds more tightly depends on the dialect: see PredicateBuilder.
predicate
    : (IS NOT? (NULL | TRUE | FALSE | UNKNOWN) | NULL_TEST)                     # truthTest
    | IS NOT? TEXT_TEST                                                         # textTest
    | IS NOT? DISTINCT FROM value                                               # distinctTest
    | NOT? BETWEEN SYMMETRIC? negation AND value                                # rangeTest
    | operator=('=' | '==' | '!=' | '<>' | '<' | '<=' | '>' | '>=' | '<=>') (value | quantified) # comparison
    | OPERATOR quantified                                                       # quantifiedOperator
    | NOT? operator=(LIKE | ILIKE | REGEXP | SIMILAR) (value (ESCAPED_BY value)? | quantified) # patternTest
    | GLOBAL? NOT? IN value                                                     # membership
    | OVERLAPS value                                                            # overlap
    ;

quantified : QUANTIFIER '(' (bareQuery | expression) ')' ;

value
    : primary                                               # primaryValue
    | value '[' lower=expression? (colon=':' upper=expression?)? ']' # subscript
    | value FRACTION                                        # tupleElement
    | value FIELD_DOT (identifier | '*')                    # field
    | value '::' type                                       # castOperator
    | operator=('-' | '+') value                            # sign
    | value COLLATION identifier                            # collate
    | value AT_ZONE value                                   # atZone
    | value AT_LOCAL                                      # atLocal
    | value operator=CARET value                            # binary
    | value operator=('->' | '->>') value                   # binary
    | value operator=('*' | '/' | '%' | DIV | MOD) value    # binary
    | value operator=('+' | '-') value                      # binary
    | value operator='&' value                                                  # binary
    | value operator='||' value                             # binary
    | OPERATOR value                                        # prefix
    | value operator=OPERATOR value                         # binary
    ;

primary
    : number                                                                    # numberLiteral
    | STRING                                                                    # stringLiteral
    | (NULL | TRUE | FALSE)                                                     # wordLiteral
    | (DATE | TIMESTAMP ((WITH | WITHOUT) TIME ZONE)?) STRING                   # timeLiteral
    | TYPED type STRING INTERVAL_FIELDS?                                        # typedLiteral
    | LITERAL_LIST                                                              # literalList
    | PARAMETER                                                                 # parameter
    | PLACEHOLDER                                                               # placeholder
    | INTERVAL STRING (UNIT ('(' INTEGER ')')?)?                                # textInterval
    | INTERVAL value (AS identifier)? UNIT                                                       # interval
    | CASE operand=expression? (WHEN when+=expression THEN then+=expression)+
        (ELSE otherwise=expression)? END                                        # case
    | CAST '(' expression (AS named=identifier)? (AS type | ',' STRING (AS typeAlias=identifier)?) ')'                            # cast
    | EXISTS '(' bareQuery ')'                                                  # exists
    | ARRAY '(' bareQuery ')'                                                   # arrayOfRows
    | TRIM '(' (TRIM_SIDE characters=aliased?)? FROM text=aliased ')'        # trim
    | jsonCall                                                                  # json
    | GROUPING SETS '(' expressions ')'                                         # groupingSets
    | (identifier '.')* matcher                                                 # columns
    | lambda                                                                    # freeLambda
    | (identifier | AND | OR | IN | NOT) arguments arguments? (WITHIN GROUP '(' orderBy ')')?
        (FILTER '(' WHERE expression ')')? nullsRule? (OVER window)?            # call
    | identifier ('.' (identifier | NULL))*                                    # name
    | '(' bareQuery ')'                                                         # subquery
    | '(' (expressions trailingComma=','?)? ')'                                 # parentheses
    | ARRAY_CONSTRUCTOR? '[' expressions? ']'                                   # array
    ;

arguments
    : '(' (LAMBDA (identifier | names) '->' body=expression (',' argument)+
        | DISTINCT? argument (',' argument)* (PLACING placing=expression)? (FROM from=aliased)? (FOR length=aliased)?
            orderBy? nullsRule?)? ')'
    ;

argument : (identifier '=>' | VARIADIC)? aliased ;

nullsRule : (IGNORE | RESPECT) NULLS ;

number : INTEGER | FRACTION | NUMBER ;

// Names. A keyword is reserved unless it is listed here.

identifier : bareName | clauseKeyword ;

// These may be an alias without AS.
bareName
    : IDENTIFIER | QUOTED_IDENTIFIER | UNIT | TYPE_WORD | TRIM_SIDE | ADD | ALTER | ANALYZE | BEGIN
    | CODEC | COLUMNS | COMMENT | COMMIT | CREATE | DATABASE | DATABASES | DATE | DELETE | DESCRIBE
    | DROP | ENGINE | EXISTS | EXPLAIN | FIRST | GRANULARITY | ID | IF | INDEX | INSERT | KEY | LAST
    | LOST | PARTS | REPLICA
    | MATERIALIZE | MERGES | NEXT | ONLY | ROWS
    | OPTIMIZE | PARTITION | PLAN | PRIMARY | RENAME | REPLACE | ROLLBACK
    | FILL | INTERPOLATE | STEP | ASCENDING | DESCENDING
    | SET | SHOW | START | STOP | SYNC | SYSTEM | TABLE | TABLES | TIME | TIMESTAMP | TO
    | FLUSH | LOGS | TRANSACTION | TRIM | TRUNCATE | TYPE | USE | VALUES | VIEW | WITHOUT | ZONE
    | AFTER | ATTACH | BACKUP | CALL | CAPTURE | CHECK | CLEANUP | CLUSTER | CLUSTERING | COLUMN
    | CONFLICT | CONNECTION | CONSTRAINT | DETACH | DETACHED | DIALECT | DO | ERASE | FORCE | FREEZE
    | MATERIALIZED | MODIFY | NAME | NOTHING | OF | PART | PAUSE | POPULATE | RECLUSTER | REMOVE
    | RESTORE | RESUME | RESYNC | SETTING | SUSPEND | SYSTEM_TIME | TTL | UPDATE
    | CUBE | CURRENT | FOLLOWING | GROUPING | GROUPS | IGNORE | PRECEDING | RANGE | RESPECT | ROLLUP
    | SETS | SHARD | UNBOUNDED | ASYNC | KILL | PROCESSLIST | QUERY | ADVISE
    | GRANT | GRANTS | IDENTIFIED | OPTION | PASSWORD | PRIVILEGES | REVOKE | ROLE | USER | USERS
    | TEMPORARY
    | ALIAS_WORD | APPEND_WORD | ASSUME_WORD | CLEAR_WORD | DEDUPLICATE_WORD | DICTIONARY_WORD
    | EMPTY_WORD | EPHEMERAL_WORD | EVERY_WORD | EXCHANGE_WORD | FUNCTION_WORD | MOVE_WORD
    | DEFINER_WORD | DISK_WORD | POLICY_WORD | SECURITY_WORD | SQL_WORD | VOLUME_WORD
    | CLONE_WORD | DATA_RETENTION_TIME_IN_DAYS_WORD | PURGE_WORD | UNDROP_WORD | UNSET_WORD
    | PERMANENTLY_WORD | PROFILE_WORD | PROJECTION_WORD | RECOMPRESS_WORD | REFRESH_WORD | RESET_WORD
    | STRICT | TOTALS | EXCLUDE | NO | OTHERS | LATERAL | ORDINALITY | RECURSIVE | TIES
    ;

// These can follow an expression or a table, so as an alias they need AS.
clauseKeyword
    : RESTRICTED_WORD | ALL | ASC | BETWEEN | BY | CROSS | DEFAULT | DESC | DIV | END | EXCEPT
    | FETCH | FILTER | FINAL | FOR | FORMAT | FULL | GLOBAL | GROUP | HAVING | ILIKE | INNER | INTO | IS
    | JOIN | LEFT | LIKE | LIMIT | MOD | NULLS | OFFSET | ORDER | OUTER | PREWHERE | REGEXP | RIGHT
    | SAMPLE | SETTINGS | UNION | USING | APPLY | COLLATE | ANTI | ANY | ARRAY | ASOF | INTERSECT | OVER | QUALIFY | SEMI | WINDOW | WITHIN | NATURAL
    ;

ADD : 'ADD' ;
ADVISE : 'ADVISE' ;
AFTER : 'AFTER' ;
ALL : 'ALL' ;
ALTER : 'ALTER' ;
ANALYZE : 'ANALYZE' ;
AND : 'AND' ;
ANTI : 'ANTI' ;
ANY : 'ANY' ;
APPLY : 'APPLY' ;
ARRAY : 'ARRAY' ;
AS : 'AS' ;
ASC : 'ASC' ;
ASCENDING : 'ASCENDING' ;
ASOF : 'ASOF' ;
ASYNC : 'ASYNC' ;
ATTACH : 'ATTACH' ;
BACKUP : 'BACKUP' ;
BEGIN : 'BEGIN' ;
BETWEEN : 'BETWEEN' ;
BY : 'BY' ;
CALL : 'CALL' ;
CAPTURE : 'CAPTURE' ;
CASE : 'CASE' ;
CAST : 'CAST' ;
CHECK : 'CHECK' ;
CLEANUP : 'CLEANUP' ;
CLUSTER : 'CLUSTER' ;
CLUSTERING : 'CLUSTERING' ;
CODEC : 'CODEC' ;
COLLATE : 'COLLATE' ;
COLUMN : 'COLUMN' ;
COLUMNS : 'COLUMNS' ;
COMMENT : 'COMMENT' ;
COMMIT : 'COMMIT' ;
CONFLICT : 'CONFLICT' ;
CONNECTION : 'CONNECTION' ;
CONSTRAINT : 'CONSTRAINT' ;
CREATE : 'CREATE' ;
CROSS : 'CROSS' ;
CUBE : 'CUBE' ;
CURRENT : 'CURRENT' ;
DATABASE : 'DATABASE' | 'SCHEMA' ;
DATABASES : 'DATABASES' ;
DATE : 'DATE' ;
DEFAULT : 'DEFAULT' ;
DELETE : 'DELETE' ;
DESC : 'DESC' ;
DESCENDING : 'DESCENDING' ;
DESCRIBE : 'DESCRIBE' ;
DETACH : 'DETACH' ;
DETACHED : 'DETACHED' ;
DIALECT : 'DIALECT' ;
DISTINCT : 'DISTINCT' ;
DIV : 'DIV' ;
DO : 'DO' ;
DROP : 'DROP' ;
ELSE : 'ELSE' ;
END : 'END' ;
ENGINE : 'ENGINE' ;
ERASE : 'ERASE' ;
EXCEPT : 'EXCEPT' ;
EXCLUDE : 'EXCLUDE' ;
EXISTS : 'EXISTS' ;
EXPLAIN : 'EXPLAIN' ;
FALSE : 'FALSE' ;
FETCH : 'FETCH' ;
FILL : 'FILL' ;
FILTER : 'FILTER' ;
FINAL : 'FINAL' ;
FIRST : 'FIRST' ;
FLUSH : 'FLUSH' ;
FOLLOWING : 'FOLLOWING' ;
FOR : 'FOR' ;
FORCE : 'FORCE' ;
FORMAT : 'FORMAT' ;
FREEZE : 'FREEZE' ;
FROM : 'FROM' ;
FULL : 'FULL' ;
GLOBAL : 'GLOBAL' ;
GRANT : 'GRANT' ;
GRANTS : 'GRANTS' ;
GRANULARITY : 'GRANULARITY' ;
GROUP : 'GROUP' ;
GROUPING : 'GROUPING' ;
GROUPS : 'GROUPS' ;
HAVING : 'HAVING' ;
ID : 'ID' ;
IDENTIFIED : 'IDENTIFIED' ;
IF : 'IF' ;
IGNORE : 'IGNORE' ;
ILIKE : 'ILIKE' ;
IN : 'IN' ;
INDEX : 'INDEX' ;
INNER : 'INNER' ;
INSERT : 'INSERT' ;
INTERSECT : 'INTERSECT' ;
INTERPOLATE : 'INTERPOLATE' ;
INTERVAL : 'INTERVAL' ;
INTO : 'INTO' ;
IS : 'IS' ;
JOIN : 'JOIN' ;
KEY : 'KEY' ;
KILL : 'KILL' ;
LAST : 'LAST' ;
LATERAL : 'LATERAL' ;
LEFT : 'LEFT' ;
LIKE : 'LIKE' ;
LIMIT : 'LIMIT' ;
LOGS : 'LOGS' ;
LOST : 'LOST' ;
MATERIALIZE : 'MATERIALIZE' ;
MATERIALIZED : 'MATERIALIZED' ;
MERGES : 'MERGES' ;
MOD : 'MOD' ;
MODIFY : 'MODIFY' ;
NAME : 'NAME' ;
NATURAL : 'NATURAL' ;
NEXT : 'NEXT' ;
NO : 'NO' ;
NOT : 'NOT' ;
NOTHING : 'NOTHING' ;
NULL : 'NULL' ;
NULLS : 'NULLS' ;
OF : 'OF' ;
OFFSET : 'OFFSET' ;
ON : 'ON' ;
ONLY : 'ONLY' ;
OPTIMIZE : 'OPTIMIZE' ;
OPTION : 'OPTION' ;
OR : 'OR' ;
ORDER : 'ORDER' ;
ORDINALITY : 'ORDINALITY' ;
OTHERS : 'OTHERS' ;
OUTER : 'OUTER' ;
OVER : 'OVER' ;
PART : 'PART' ;
PARTITION : 'PARTITION' ;
PARTS : 'PARTS' ;
PASSWORD : 'PASSWORD' ;
PAUSE : 'PAUSE' ;
PLAN : 'PLAN' ;
POPULATE : 'POPULATE' ;
PRECEDING : 'PRECEDING' ;
PREWHERE : 'PREWHERE' ;
PRIMARY : 'PRIMARY' ;
PRIVILEGES : 'PRIVILEGES' ;
PROCESSLIST : 'PROCESSLIST' ;
QUALIFY : 'QUALIFY' ;
QUERY : 'QUERY' ;
RANGE : 'RANGE' ;
RECLUSTER : 'RECLUSTER' ;
RECURSIVE : 'RECURSIVE' ;
REGEXP : 'REGEXP' ;
REMOVE : 'REMOVE' ;
RENAME : 'RENAME' ;
REPLACE : 'REPLACE' ;
REPLICA : 'REPLICA' ;
RESPECT : 'RESPECT' ;
RESTORE : 'RESTORE' ;
RESUME : 'RESUME' ;
RESYNC : 'RESYNC' ;
REVOKE : 'REVOKE' ;
RIGHT : 'RIGHT' ;
ROLE : 'ROLE' ;
ROLLBACK : 'ROLLBACK' ;
ROLLUP : 'ROLLUP' ;
ROWS : 'ROW' 'S'? ;
SAMPLE : 'SAMPLE' ;
SELECT : 'SELECT' ;
SEMI : 'SEMI' ;
SET : 'SET' ;
SETS : 'SETS' ;
SETTING : 'SETTING' ;
SETTINGS : 'SETTINGS' ;
SHARD : 'SHARD' ;
SHOW : 'SHOW' ;
START : 'START' ;
STEP : 'STEP' ;
STOP : 'STOP' ;
STRICT : 'STRICT' ;
SUSPEND : 'SUSPEND' ;
SYNC : 'SYNC' ;
SYSTEM : 'SYSTEM' ;
SYSTEM_TIME : 'SYSTEM_TIME' ;
TABLE : 'TABLE' ;
TABLES : 'TABLES' ;
THEN : 'THEN' ;
TIES : 'TIES' ;
TIME : 'TIME' ;
TIMESTAMP : 'TIMESTAMP' ;
TO : 'TO' ;
TOTALS : 'TOTALS' ;
TRANSACTION : 'TRANSACTION' ;
TRIM : 'TRIM' ;
TRUE : 'TRUE' ;
TRUNCATE : 'TRUNCATE' ;
TTL : 'TTL' ;
TYPE : 'TYPE' ;
UNBOUNDED : 'UNBOUNDED' ;
UNION : 'UNION' ;
UPDATE : 'UPDATE' ;
USE : 'USE' ;
USER : 'USER' ;
USERS : 'USERS' ;
USING : 'USING' ;
VALUES : 'VALUES' ;
VIEW : 'VIEW' ;
WHEN : 'WHEN' ;
WHERE : 'WHERE' ;
WINDOW : 'WINDOW' ;
WITH : 'WITH' ;
WITHIN : 'WITHIN' ;
WITHOUT : 'WITHOUT' ;
ZONE : 'ZONE' ;

UNIT
    : ('NANOSECOND' | 'MICROSECOND' | 'MILLISECOND' | 'SECOND' | 'MINUTE' | 'HOUR' | 'DAY' | 'WEEK'
        | 'MONTH' | 'QUARTER' | 'YEAR') 'S'?
    ;

TYPE_WORD : 'PRECISION' | 'VARYING' | 'UNSIGNED' | 'SIGNED' ;
TRIM_SIDE : 'BOTH' | 'LEADING' | 'TRAILING' ;

// These start clauses that Coppice lacks. Taken for an alias, they would be ignored in silence.
RESTRICTED_WORD
    : 'ESCAPE' | 'ISNULL'  | 'NOTNULL' | 'PASTE'
    | 'TABLESAMPLE'
    ;

INTEGER : DIGITS ;
FRACTION : '.' [0-9]+ ;

NUMBER
    : DIGITS '.' DIGITS? EXPONENT? | (DIGITS | '.' DIGITS) EXPONENT | '.' [0-9]+ ('_' [0-9]+)+
    | '0X' HEX_DIGITS ('.' HEX_DIGITS?)? ('P' [+-]? DIGITS)? | '0B' [01]+ ('_' [01]+)* | 'NAN' | 'INF'
    ;

// Without this token, 1x would be read as 1 AS x. ClickHouse's dialect takes it for a name.
MALFORMED_NUMBER : DIGITS ('.' [0-9]*)? LETTER (LETTER | [0-9])* ;

STRING : '\'' (~['\\] | '\\' . | '\'\'')* '\'' ;

QUOTED_IDENTIFIER
    : '`' (~[`\\] | '\\' . | '``')+ '`'
    | '"' (~["\\] | '\\' . | '""')+ '"'
    ;

IDENTIFIER : '$'? LETTER (LETTER | [0-9$])* ;
PLACEHOLDER : '{' ' '* LETTER (LETTER | [0-9])* ' '* ':' ~[{}]+ '}' ;
PARAMETER : '$' [0-9]+ ;

OPEN : '(' ;
CLOSE : ')' ;
OPEN_SQUARE : '[' ;
CLOSE_SQUARE : ']' ;
COMMA : ',' ;
DOT : '.' ;
MINUS : '-' ;
ARROW : '->' ;
LINE_COMMENT : ('--' | '//' | '# ' | '#!') ~[\n]* -> skip ;
// Comments nest, so Tokens finds the end of one by counting.
COMMENT_START : '/*' ;
SPACE : [ \t\r\n\f\u000B\u0085\u00A0\u180E\u2000-\u200D\u2028\u2029\u202F\u205F\u2060\u3000\uFEFF]+ -> skip ;
OBJECT_MARK : '^' ;
UNEXPECTED : . ;

fragment DIGITS : [0-9]+ ('_' [0-9]+)* ;
fragment HEX_DIGITS : [0-9A-F]+ ('_' [0-9A-F]+)* ;
fragment EXPONENT : 'E' [+-]? DIGITS ;
fragment LETTER options { caseInsensitive = false; } : [a-zA-Z_\p{L}] ;
