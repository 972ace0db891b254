-- Hop 1 only reads.
CREATE USER capture IDENTIFIED BY 'capture-secret';
GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO capture;

-- The generator, and you.
CREATE USER shop IDENTIFIED BY 'shop-secret';
GRANT ALL ON shop.* TO shop;
