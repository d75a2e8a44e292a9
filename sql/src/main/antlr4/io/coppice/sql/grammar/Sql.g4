// Coppice's SQL. Each choice is settled within a few tokens, so parsing takes linear time.
// The data of an INSERT never comes here: see Script.
grammar Sql;

options { caseInsensitive = true; }

// Stands for a whole bracketed list of literals: see Tokens.
tokens { LITERAL_LIST }

singleCommand : statement (settings format? | format settings?)? ';'* EOF ;
singleQuery : query ';'* EOF ;
singleExpression : expression EOF ;
singleType : type EOF ;

// Statements

statement
    : query                                                                     # selectStatement
    | CREATE orReplace? TABLE ifNotExists? tableName
        ('(' tableElement (',' tableElement)* ','? ')')? tableClause*
        (AS query | AS source=tableName tableClause*)?                          # createTable
    | CREATE DATABASE ifNotExists? identifier engine?                           # createDatabase
    | CREATE orReplace? VIEW ifNotExists? tableName AS query                    # createView
    | DROP kind=(TABLE | VIEW) ifExists? tableName (',' tableName)* SYNC?       # dropTable
    | DROP DATABASE ifExists? identifier SYNC?                                  # dropDatabase
    | TRUNCATE DATABASE ifExists? identifier SYNC?                              # truncateDatabase
    | TRUNCATE TABLE? ifExists? tableName SYNC?                                 # truncateTable
    | RENAME DATABASE identifier TO identifier                                  # renameDatabase
    | RENAME (TABLE | VIEW) tableName TO tableName (',' tableName TO tableName)* # renameTable
    | INSERT INTO TABLE? tableName ('(' identifier (',' identifier)* ')')? settings?
        (VALUES | format | query)                                               # insert
    | OPTIMIZE TABLE tableName partition? FINAL?                                # optimize
    | ALTER TABLE tableName alteration (',' alteration)*                        # alterTable
    | SYSTEM (STOP | START) MERGES tableName?                                   # systemMerges
    | SYSTEM FLUSH LOGS                                                         # flushLogs
    | SHOW DATABASES nameFilter?                                                # showDatabases
    | SHOW FULL? TABLES ((FROM | IN) identifier)? nameFilter?                   # showTables
    | SHOW CREATE DATABASE identifier                                           # showCreateDatabase
    | SHOW CREATE (TABLE | VIEW)? tableName                                     # showCreateTable
    | SHOW COLUMNS (FROM | IN) tableName                                        # showColumns
    | EXISTS DATABASE identifier                                                # existsDatabase
    | EXISTS (TABLE | VIEW)? tableName                                          # existsTable
    | (DESCRIBE | DESC) TABLE? (source=relation | bareQuery)                    # describe
    | USE identifier                                                            # use
    | SET setting (',' setting)*                                                # set
    | (BEGIN TRANSACTION? | START TRANSACTION)                                  # begin
    | COMMIT TRANSACTION?                                                       # commit
    | ROLLBACK TRANSACTION?                                                     # rollback
    | EXPLAIN (PLAN | ANALYZE)? (setting (',' setting)*)? query                 # explain
    ;

orReplace : OR REPLACE ;
ifExists : IF EXISTS ;
ifNotExists : IF NOT EXISTS ;
format : FORMAT (identifier | NULL) ;
settings : SETTINGS setting (',' setting)* ;
setting : identifier '=' (STRING | '-'? number | TRUE | FALSE | identifier) ;
nameFilter : NOT? (LIKE | ILIKE) STRING ;
partition : PARTITION (ID STRING | expression) ;
tableName : identifier ('.' identifier)? ;

tableElement
    : INDEX index
    | PRIMARY KEY expression
    | column
    ;

column : identifier type? columnOption* ;

columnOption
    : NOT? NULL
    | DEFAULT expression
    | COMMENT STRING
    | CODEC '(' expressions ')'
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
    | settings
    | COMMENT STRING
    ;

engine : ENGINE '='? (identifier | NULL) ('(' expressions? ')')? ;

alteration
    : DELETE WHERE expression                   # deleteRows
    | ADD INDEX ifNotExists? index              # addIndex
    | DROP INDEX ifExists? identifier           # dropIndex
    | MATERIALIZE INDEX ifExists? identifier    # materializeIndex
    ;

type
    : (bareName | RESTRICTED_WORD) TYPE_WORD* ('(' (typeArgument (',' typeArgument)*)? ')')?
        ((WITH | WITHOUT) TIME ZONE)? arraySuffix*
    ;

arraySuffix : '[' ']' ;

typeArgument
    : STRING ('=' '-'? INTEGER)?
    | INTEGER
    | type
    ;

// Queries

query : queryTerm unionBranch* ;
bareQuery : select unionBranch* ;
unionBranch : UNION (ALL | DISTINCT)? queryTerm ;
queryTerm : select | '(' query ')' ;

select
    : (WITH withItem (',' withItem)*)?
      SELECT DISTINCT? selectItem (',' selectItem)* ','?
      (FROM aliasedRelation join*)?
      (PREWHERE prewhere=aliased)?
      (WHERE where=aliased)?
      (GROUP BY groupBy=expressions)?
      (HAVING having=aliased)?
      (ORDER BY sortItem (',' sortItem)*)?
      limit?
      settings?
    ;

withItem
    : identifier AS '(' query ')'
    | expression AS identifier
    ;

selectItem
    : (identifier '.')* '*' exceptColumns?
    | expression alias?
    ;

exceptColumns : EXCEPT ('(' identifier (',' identifier)* ')' | identifier) ;
alias : AS identifier | bareName ;
sortItem : aliased (ASC | DESC)? (NULLS (FIRST | LAST))? ;

limit
    : LIMIT count=expression (OFFSET offset=expression | ',' countAfterOffset=expression)?
    | OFFSET offset=expression ROWS? (LIMIT count=expression | fetch)?
    | fetch
    ;

fetch : FETCH (FIRST | NEXT) count=expression ROWS ONLY ;

aliasedRelation : relation alias? FINAL? ;

relation
    : identifier '(' expressions? ')'
    | tableName
    | '(' query ')'
    ;

join
    : ',' aliasedRelation
    | GLOBAL? CROSS JOIN aliasedRelation
    | GLOBAL? ALL? (INNER | (LEFT | RIGHT | FULL) OUTER?)? JOIN aliasedRelation
        (ON expression | USING ('(' identifier (',' identifier)* ')' | identifier))
    ;

// Expressions, from the loosest operator to the tightest

expressions : aliased (',' aliased)* ;
aliased : expression (AS identifier)? ;
expression : disjunction ('?' expression ':' expression)? ;
disjunction : conjunction (OR conjunction)* ;
conjunction : negation (AND negation)* ;
negation : NOT* comparison test* ;

test
    : IS NOT? (NULL | TRUE | FALSE | DISTINCT FROM comparison)
    | NOT? BETWEEN comparison AND comparison
    ;

comparison : value comparisonTail* ;

comparisonTail
    : operator=('=' | '==' | '!=' | '<>' | '<' | '<=' | '>' | '>=' | '<=>') value
    | NOT? operator=(LIKE | ILIKE | REGEXP) value
    | GLOBAL? NOT? operator=IN value
    ;

value
    : primary                                               # primaryValue
    | value '[' expression ']'                              # subscript
    | value FRACTION                                        # tupleElement
    | value '::' type                                       # castOperator
    | operator=('-' | '+') value                            # sign
    | value operator=('*' | '/' | '%' | DIV | MOD) value    # binary
    | value operator=('+' | '-') value                      # binary
    | value operator='||' value                             # binary
    ;

primary
    : number                                                                    # numberLiteral
    | STRING                                                                    # stringLiteral
    | (NULL | TRUE | FALSE)                                                     # wordLiteral
    | (DATE | TIMESTAMP) STRING                                                 # timeLiteral
    | LITERAL_LIST                                                              # literalList
    | INTERVAL STRING UNIT?                                                     # textInterval
    | INTERVAL value UNIT                                                       # interval
    | CASE operand=expression? (WHEN when+=expression THEN then+=expression)+
        (ELSE otherwise=expression)? END                                        # case
    | CAST '(' expression (AS type | ',' STRING) ')'                            # cast
    | EXISTS '(' bareQuery ')'                                                  # exists
    | TRIM '(' TRIM_SIDE characters=expression? FROM text=expression ')'        # trim
    | (identifier | AND | OR | IN) arguments arguments?
        (FILTER '(' WHERE expression ')')?                                      # call
    | identifier ('.' identifier)*                                              # name
    | '(' bareQuery ')'                                                         # subquery
    | '(' (expressions trailingComma=','?)? ')'                                 # parentheses
    | '[' expressions? ']'                                                      # array
    ;

arguments
    : '(' (star='*' | DISTINCT? expressions (FROM from=expression)? (FOR length=expression)?)? ')'
    ;

number : INTEGER | FRACTION | NUMBER ;

// Names. A keyword is reserved unless it is listed here.

identifier : bareName | clauseKeyword ;

// These may be an alias without AS.
bareName
    : IDENTIFIER | QUOTED_IDENTIFIER | UNIT | TYPE_WORD | TRIM_SIDE | ADD | ALTER | ANALYZE | BEGIN
    | CODEC | COLUMNS | COMMENT | COMMIT | CREATE | DATABASE | DATABASES | DATE | DELETE | DESCRIBE
    | DROP | ENGINE | EXISTS | EXPLAIN | FIRST | GRANULARITY | ID | IF | INDEX | INSERT | KEY | LAST
    | MATERIALIZE | MERGES | NEXT | ONLY | ROWS
    | OPTIMIZE | PARTITION | PLAN | PRIMARY | RENAME | REPLACE | ROLLBACK
    | SET | SHOW | START | STOP | SYNC | SYSTEM | TABLE | TABLES | TIME | TIMESTAMP | TO
    | FLUSH | LOGS | TRANSACTION | TRIM | TRUNCATE | TYPE | USE | VALUES | VIEW | WITHOUT | ZONE
    ;

// These can follow an expression or a table, so as an alias they need AS.
clauseKeyword
    : RESTRICTED_WORD | ALL | ASC | BETWEEN | BY | CROSS | DEFAULT | DESC | DIV | END | EXCEPT
    | FETCH | FILTER | FINAL | FOR | FORMAT | FULL | GLOBAL | GROUP | HAVING | ILIKE | INNER | INTO | IS
    | JOIN | LEFT | LIKE | LIMIT | MOD | NULLS | OFFSET | ORDER | OUTER | PREWHERE | REGEXP | RIGHT
    | SETTINGS | UNION | USING
    ;

ADD : 'ADD' ;
ALL : 'ALL' ;
ALTER : 'ALTER' ;
ANALYZE : 'ANALYZE' ;
AND : 'AND' ;
AS : 'AS' ;
ASC : 'ASC' | 'ASCENDING' ;
BEGIN : 'BEGIN' ;
BETWEEN : 'BETWEEN' ;
BY : 'BY' ;
CASE : 'CASE' ;
CAST : 'CAST' ;
CODEC : 'CODEC' ;
COLUMNS : 'COLUMNS' ;
COMMENT : 'COMMENT' ;
COMMIT : 'COMMIT' ;
CREATE : 'CREATE' ;
CROSS : 'CROSS' ;
DATABASE : 'DATABASE' | 'SCHEMA' ;
DATABASES : 'DATABASES' ;
DATE : 'DATE' ;
DEFAULT : 'DEFAULT' ;
DELETE : 'DELETE' ;
DESC : 'DESC' | 'DESCENDING' ;
DESCRIBE : 'DESCRIBE' ;
DISTINCT : 'DISTINCT' ;
DIV : 'DIV' ;
DROP : 'DROP' ;
ELSE : 'ELSE' ;
END : 'END' ;
ENGINE : 'ENGINE' ;
EXCEPT : 'EXCEPT' ;
EXISTS : 'EXISTS' ;
EXPLAIN : 'EXPLAIN' ;
FALSE : 'FALSE' ;
FETCH : 'FETCH' ;
FILTER : 'FILTER' ;
FINAL : 'FINAL' ;
FIRST : 'FIRST' ;
FLUSH : 'FLUSH' ;
FOR : 'FOR' ;
FORMAT : 'FORMAT' ;
FROM : 'FROM' ;
FULL : 'FULL' ;
GLOBAL : 'GLOBAL' ;
GRANULARITY : 'GRANULARITY' ;
GROUP : 'GROUP' ;
HAVING : 'HAVING' ;
ID : 'ID' ;
IF : 'IF' ;
ILIKE : 'ILIKE' ;
IN : 'IN' ;
INDEX : 'INDEX' ;
INNER : 'INNER' ;
INSERT : 'INSERT' ;
INTERVAL : 'INTERVAL' ;
INTO : 'INTO' ;
IS : 'IS' ;
JOIN : 'JOIN' ;
KEY : 'KEY' ;
LAST : 'LAST' ;
LEFT : 'LEFT' ;
LIKE : 'LIKE' ;
LIMIT : 'LIMIT' ;
LOGS : 'LOGS' ;
MATERIALIZE : 'MATERIALIZE' ;
MERGES : 'MERGES' ;
MOD : 'MOD' ;
NEXT : 'NEXT' ;
NOT : 'NOT' ;
NULL : 'NULL' ;
NULLS : 'NULLS' ;
OFFSET : 'OFFSET' ;
ON : 'ON' ;
ONLY : 'ONLY' ;
OPTIMIZE : 'OPTIMIZE' ;
OR : 'OR' ;
ORDER : 'ORDER' ;
OUTER : 'OUTER' ;
PARTITION : 'PARTITION' ;
PLAN : 'PLAN' ;
PREWHERE : 'PREWHERE' ;
PRIMARY : 'PRIMARY' ;
REGEXP : 'REGEXP' ;
RENAME : 'RENAME' ;
REPLACE : 'REPLACE' ;
RIGHT : 'RIGHT' ;
ROLLBACK : 'ROLLBACK' ;
ROWS : 'ROW' 'S'? ;
SELECT : 'SELECT' ;
SET : 'SET' ;
SETTINGS : 'SETTINGS' ;
SHOW : 'SHOW' ;
START : 'START' ;
STOP : 'STOP' ;
SYNC : 'SYNC' ;
SYSTEM : 'SYSTEM' ;
TABLE : 'TABLE' ;
TABLES : 'TABLES' ;
THEN : 'THEN' ;
TIME : 'TIME' ;
TIMESTAMP : 'TIMESTAMP' ;
TO : 'TO' ;
TRANSACTION : 'TRANSACTION' ;
TRIM : 'TRIM' ;
TRUE : 'TRUE' ;
TRUNCATE : 'TRUNCATE' ;
TYPE : 'TYPE' ;
UNION : 'UNION' ;
USE : 'USE' ;
USING : 'USING' ;
VALUES : 'VALUES' ;
VIEW : 'VIEW' ;
WHEN : 'WHEN' ;
WHERE : 'WHERE' ;
WITH : 'WITH' ;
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
    : 'ANTI' | 'ANY' | 'APPLY' | 'ARRAY' | 'ASOF' | 'COLLATE' | 'ESCAPE' | 'INTERSECT'
    | 'ISNULL' | 'NATURAL' | 'NOTNULL' | 'OVER' | 'PASTE' | 'QUALIFY' | 'SAMPLE' | 'SEMI'
    | 'TABLESAMPLE' | 'WINDOW'
    ;

INTEGER : DIGITS ;
FRACTION : '.' [0-9]+ ;

NUMBER
    : DIGITS '.' [0-9]* EXPONENT?
    | (DIGITS | '.' [0-9]+) EXPONENT
    | '0X' [0-9A-F]+
    | '0B' [01]+
    | 'NAN'
    | 'INF'
    ;

// Without this token, 1x would be read as 1 AS x.
MALFORMED_NUMBER : DIGITS ('.' [0-9]*)? LETTER (LETTER | [0-9])* ;

STRING : '\'' (~['\\] | '\\' . | '\'\'')* '\'' ;

QUOTED_IDENTIFIER
    : '`' (~[`\\] | '\\' . | '``')+ '`'
    | '"' (~["\\] | '\\' . | '""')+ '"'
    ;

IDENTIFIER : LETTER (LETTER | [0-9$])* ;

OPEN : '(' ;
CLOSE : ')' ;
OPEN_SQUARE : '[' ;
CLOSE_SQUARE : ']' ;
COMMA : ',' ;
MINUS : '-' ;
ARROW : '->' ;
LINE_COMMENT : ('--' | '# ' | '#!') ~[\n]* -> skip ;
// Comments nest, so Tokens finds the end of one by counting.
COMMENT_START : '/*' ;
SPACE : [ \t\r\n\f\u000B\u00A0\uFEFF]+ -> skip ;
UNEXPECTED : . ;

fragment DIGITS : [0-9]+ ('_' [0-9]+)* ;
fragment EXPONENT : 'E' [+-]? [0-9]+ ;
fragment LETTER options { caseInsensitive = false; } : [a-zA-Z_\p{L}] ;
