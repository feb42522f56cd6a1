cubed = CUBE tickets BY CUBE(plate_type, state, camera_address);
answer = FOREACH cubed GENERATE FLATTEN(group), COUNT_STAR(cube);
STORE answer INTO '$OUT';
