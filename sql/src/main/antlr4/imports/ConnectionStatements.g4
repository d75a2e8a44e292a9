// The statements by which a PostgreSQL client steers its connection.
parser grammar ConnectionStatements;

// These are keywords only here: see PostgresTokens.
tokens {
    ABORT, CHARACTERISTICS, COMMITTED, COPY, DEALLOCATE, DEFERRABLE, DISCARD, HEADER, ISOLATION,
    LEVEL, LOCAL, NAMES, PREPARE, READ, RELEASE, REPEATABLE, RESET, SAVEPOINT, SERIALIZABLE, SESSION,
    UNCOMMITTED, UNLISTEN, WORK, WRITE, COPY_FORMAT
}

singleConnectionStatement : connectionStatement EOF ;

connectionStatement
    : (BEGIN (TRANSACTION | WORK)? | START TRANSACTION) transactionModes        # beginBlock
    | ROLLBACK (TRANSACTION | WORK)? TO SAVEPOINT? anyName                      # rollBackTo
    | (COMMIT | END | ROLLBACK | ABORT) (TRANSACTION | WORK)?                   # endBlock
    | SAVEPOINT anyName                                                         # savepoint
    | RELEASE SAVEPOINT? anyName                                                # release
    | SET (SESSION CHARACTERISTICS AS)? TRANSACTION transactionModes            # setModes
    | SET (SESSION | LOCAL)? (TIME ZONE | NAMES | DATABASE | anyName ('.' anyName)? ('=' | TO))
        (DEFAULT | optionValue (',' optionValue)*)                              # setVariable
    | SET (SESSION | LOCAL)? TIME ZONE INTERVAL STRING anyName*                 # setZoneOffset
    | UNLISTEN anyName                                                          # unlisten
    | RESET (ALL | variable)                                                    # resetVariable
    | SHOW (ALL | variable)                                                     # showVariable
    | DISCARD (ALL | anyName)                                                               # discardAll
    | DEALLOCATE PREPARE? (ALL | anyName)                                       # deallocate
    | COPY '(' query settings? ')' TO copyStream copyOptions                    # copyQuery
    | COPY table+=anyName ('.' table+=anyName ('.' table+=anyName)?)?
        ('(' columns+=anyName (',' columns+=anyName)* ')')?
        (FROM | TO) copyStream copyOptions                                      # copyTable
    ;

transactionModes : (ISOLATION LEVEL isolation | access | NOT? DEFERRABLE | ',')* ;
isolation : READ (COMMITTED | UNCOMMITTED) | REPEATABLE READ | SERIALIZABLE ;
access : READ (ONLY | WRITE) ;
variable : TIME ZONE | TRANSACTION ISOLATION LEVEL | anyName ('.' anyName)? ;

copyStream : optionValue STRING? ;
copyOptions : WITH? ('(' copyOption (',' copyOption)* ')')? olderCopyOption* ;
copyOption : anyName (optionValue | '(' anyName (',' anyName)* ')')? ;
olderCopyOption : COPY_FORMAT | HEADER | FORCE (anyName | ',')+ | anyName AS? optionValue ;

optionValue : STRING | ('-' | '+')? number | anyName ;

// No word is reserved in these statements.
anyName : ~(STRING | INTEGER | FRACTION | NUMBER | '(' | ')' | ',' | '.' | '=' | '-' | '+') ;
