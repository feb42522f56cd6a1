description: What each camera earns, the most first.
pig:
  latin: |
    tickets = LOAD 'city.tickets' USING HCatLoader();
    earned = FOREACH (GROUP tickets BY camera) GENERATE
        group AS camera, COUNT(tickets) AS tickets, COUNT(tickets) * $FINE AS dollars;
    ranked = ORDER earned BY dollars DESC, camera;
    STORE ranked INTO 'report.revenue' USING HCatStorer();
  configureWith:
    FINE: 100
