a = LOAD 'in';
