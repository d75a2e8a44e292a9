// ClickHouse's statements about dictionaries, functions, profiles, disks and the upkeep of tables.
parser grammar DefinitionStatements;

definitionStatement
    : EXCHANGE_WORD (TABLES | identifier) tableName AND tableName               # exchange
    | DETACH (TABLE | VIEW | DICTIONARY_WORD) ifExists? tableName PERMANENTLY_WORD? SYNC? # detachTable
    | ATTACH (TABLE | VIEW | DICTIONARY_WORD) ifNotExists? tableName            # attachTable
    | (CREATE orReplace? | REPLACE) TEMPORARY? TABLE ifNotExists? name=tableName
        CLONE_WORD AS? source=tableName period?                                 # cloneTable
    | UNDROP_WORD (TABLE | VIEW) name=tableName (uuid=identifier STRING)? (AS target=tableName)? # undropTable
    | PURGE_WORD (TABLE | VIEW) tableName (uuid=identifier STRING)?             # purgeTable
    | (UNDROP_WORD | PURGE_WORD) DATABASE identifier                            # droppedDatabase
    | CREATE INDEX ifNotExists? name=identifier ON tableName expression
        TYPE kind=identifier ('(' expressions? ')')? (GRANULARITY INTEGER)?     # createIndex
    | DROP INDEX ifExists? identifier ON tableName                              # dropIndexOn
    | (CREATE orReplace? | REPLACE) DICTIONARY_WORD ifNotExists? tableName
        '(' dictionaryColumn (',' dictionaryColumn)* ','? ')' dictionaryClause*               # createDictionary
    | CREATE orReplace? FUNCTION_WORD ifNotExists? name=identifier
        AS (identifier | names | '(' ')') '->' expression                       # createFunction
    | DROP FUNCTION_WORD ifExists? identifier                                   # dropFunction
    | (CREATE orReplace? | ALTER) SETTINGS? PROFILE_WORD ifNotExists? userName settings # setProfile
    | DROP SETTINGS? PROFILE_WORD ifExists? userName                            # dropProfile
    | (CREATE DISK_WORD ifNotExists? | ALTER DISK_WORD) identifier AS place settings? # setDisk
    | ALTER DISK_WORD name=identifier claim=identifier                          # claimDisk
    | DROP DISK_WORD ifExists? identifier                                       # dropDisk
    | KILL what=IDENTIFIER WHERE expression (SYNC | ASYNC)?                     # killMutation
    | SHOW what+=identifier what+=identifier? ((FROM | IN) identifier)? nameFilter? # showOthers
    | SYSTEM words+=identifier+ ('.' table=identifier)?                         # systemCommand
    ;

deduplication : DEDUPLICATE_WORD (BY columnChoice (',' columnChoice)*)? ;

refresh
    : REFRESH_WORD (EVERY_WORD | AFTER) length=duration (OFFSET offset=duration)? APPEND_WORD?
    ;

duration : (INTEGER UNIT)+ ;

dictionaryColumn : identifier type (DEFAULT expression | flag+=IDENTIFIER expression??)* ;

dictionaryClause
    : PRIMARY KEY expressions
    | COMMENT STRING
    | identifier '(' (INTEGER | dictionaryOption*) ')'
    ;

dictionaryOption
    : key=~(')' | '(' | ';') ('(' dictionaryOption* ')' | '='? (STRING | number | identifier ('(' ')')?)) ','?
    ;
