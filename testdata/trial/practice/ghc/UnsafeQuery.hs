-- Planted: an unsafe foreign call keeps its capability from joining collections.
import Foreign.C
import Work

foreign import ccall unsafe "usleep" query :: CUInt -> IO CInt

main :: IO ()
main = do
  driver <- start (forkOn 1) $ label "sql-driver" >> replicateM_ 3 (sleep 150 >> query 400000)
  web <- start (forkOn 0) $ label "web" >> forM_ [1 .. 400] (\n -> request "page" n (crunch 20))
  driver >> web
