CREATE
  (clicks:Component {key: 1, title: 'Click stream', type: 'topic', domain: 'Web', owners: ['Web'], light: 'green'}),
  (users:Component {key: 2, title: 'Users', type: 'table', domain: 'Identity', owners: ['Identity'], light: 'green'}),
  (visits:Component {key: 3, title: 'Visits', type: 'table', domain: 'Web', owners: ['Web', 'Growth'], light: 'red'}),
  (rate:Component {key: 4, title: 'Conversion rate', type: 'metric', domain: 'Growth', light: 'amber'}),
  (funnel:Component {key: 5, title: 'Funnel', type: 'dashboard', domain: 'Growth', owners: ['Growth']}),
  (visits)-[:DEPENDS_ON]->(clicks),
  (visits)-[:DEPENDS_ON]->(users),
  (rate)-[:DEPENDS_ON]->(visits),
  (funnel)-[:DEPENDS_ON]->(rate),
  (funnel)-[:DEPENDS_ON]->(visits)
